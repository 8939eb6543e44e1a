#include <algorithm>

#include "base/text.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql::tracing {
namespace {

void unite_by_position(Values& columns, const Values& others) {
  require(columns.size() == others.size());
  for (std::size_t at = 0; at < columns.size(); ++at) unite(columns[at], others[at]);
}

/// A column that one side lacks is NULL there.
void unite_by_name(Values& columns, Values others) {
  for (Value& column : columns) {
    require(!column.name.empty());
    const auto other = std::ranges::find_if(others, [&](const Value& value) { return has_name(value, column.name); });
    if (other == others.end()) {
      column.copied = false;
    } else {
      unite(column, *other);
      others.erase(other);
    }
  }
  for (Value& other : others) {
    require(!other.name.empty());
    other.copied = false;
    columns.push_back(std::move(other));
  }
}

/// Grows with each round of a recursion that finds something new.
std::size_t count_dependencies(const Relation& relation) {
  std::size_t count = relation.rows.from.size();
  for (const Value& column : relation.columns) count += column.from.size();
  return count;
}

}  // namespace

Relation Tracer::query(Node node, const Scope* outer) {
  require(--queries_left_ > 0);
  const std::size_t visible = ctes_.size();
  for (const Node entry : node["cte_map"]["map"].items()) define_cte(entry, outer);
  const std::string& type = node["type"].text();
  require(type == "SELECT_NODE" || type == "SET_OPERATION_NODE" || type == "RECURSIVE_CTE_NODE");
  Relation relation = type == "SELECT_NODE"          ? select(node, outer)
                      : type == "SET_OPERATION_NODE" ? set_operation(node, outer)
                                                     : recursion(node, outer);
  ctes_.resize(visible);
  return relation;
}

void Tracer::define_cte(Node entry, const Scope* outer) {
  const std::size_t visible = ctes_.size();
  Cte cte{lower(entry["key"].text())};
  try {
    cte.relation = query(entry["value"]["query"]["node"], outer);
    rename(cte.relation->columns, entry["value"]["aliases"].texts());
  } catch (const Unknown&) {
    cte.relation.reset();
    ctes_.resize(visible);
  }
  ctes_.push_back(std::move(cte));
}

Relation Tracer::set_operation(Node node, const Scope* outer) {
  Relation result = query(node["left"], outer);
  const Relation right = query(node["right"], outer);
  const std::string& type = node["setop_type"].text();
  absorb(result.rows, right.rows);
  if (type == "UNION_BY_NAME") {
    unite_by_name(result.columns, right.columns);
  } else {
    require(type == "UNION" || type == "EXCEPT" || type == "INTERSECT");
    unite_by_position(result.columns, right.columns);
  }
  if (!type.starts_with("UNION") || !node["setop_all"].flag()) absorb(result.rows, result.columns);
  return finish_compound(node, std::move(result), outer);
}

Relation Tracer::recursion(Node node, const Scope* outer) {
  require(!node["key_targets"]);
  Relation result = query(node["left"], outer);
  rename(result.columns, node["aliases"].texts());
  // A value may pass through every other column before it reaches this one, and the wiring must see all of its way.
  for (std::size_t round = 0, known = 0; round <= result.columns.size() || known < count_dependencies(result);
       ++round) {
    known = count_dependencies(result);
    ctes_.push_back({lower(node["cte_name"].text()), result});
    const Relation step = query(node["right"], outer);
    ctes_.pop_back();
    unite_by_position(result.columns, step.columns);
    absorb(result.rows, step.rows);
    if (!node["union_all"].flag()) absorb(result.rows, result.columns);
  }
  return finish_compound(node, std::move(result), outer);
}

Relation Tracer::finish_compound(Node node, Relation relation, const Scope* outer) {
  Scope scope{.outer = outer, .outputs = std::move(relation.columns), .rows = std::move(relation.rows)};
  apply_modifiers(node, scope, true);
  return {std::move(scope.outputs), std::move(scope.rows)};
}

}  // namespace headrace::sql::tracing
