#include <algorithm>

#include "base/text.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql::tracing {
namespace {

Value all_of(const Values& columns) {
  Value all;
  absorb(all, columns);
  return all;
}

const Value& at_position(const Values& columns, Node position) {
  require(position.number() >= 1 && position.number() <= std::ssize(columns));
  return columns[position.number() - 1];
}

/// What a key such as the 2 of `GROUP BY 2` stands for. A var may turn out to be any position.
std::optional<Value> by_position(Node key, const Values& outputs) {
  if (key.is("PARAMETER")) return all_of(outputs);
  if (!key.is("CONSTANT")) return std::nullopt;
  const Node value = key["value"];
  return value["type"]["id"].text().contains("INT") ? at_position(outputs, value["value"]) : Value{};
}

/// ORDER BY ALL parses as a star.
bool sorts_by_all(const std::vector<Node>& orders) {
  const Node key = orders.at(0)["expression"];
  return orders.size() == 1 && key.is("STAR") && !key["expr"] && !key["exclude_list"] &&
         !key["qualified_exclude_list"] && !key["replace_list"];
}

}  // namespace

Relation Tracer::select(Node node, const Scope* outer) {
  Scope scope = from(node["from_table"], outer);
  const std::string& grouping = node["aggregate_handling"].text();
  require(grouping == "STANDARD_HANDLING" || grouping == "FORCE_AGGREGATES");
  for (const Node item : node["select_list"].items()) {
    const Digest place{.low = ++places_};
    for (Value& column : select_item(item, scope)) {
      mark(column, place);
      if (grouping == "FORCE_AGGREGATES" && !surely_aggregates(item)) absorb(scope.rows, column);
      scope.outputs.push_back(std::move(column));
    }
  }
  if (node["where_clause"]) absorb(scope.rows, expression(node["where_clause"], scope));
  for (const Node key : node["group_expressions"].items()) absorb(scope.rows, grouping_key(key, scope));
  scope.aliases_compete = true;
  for (const char* clause : {"having", "qualify"}) {
    if (node[clause]) absorb(scope.rows, expression(node[clause], scope));
  }
  apply_modifiers(node, scope, false);
  // Subtotals hold NULL in place of a key.
  if (node["group_sets"].items().size() > 1) {
    for (Value& column : scope.outputs) column.copied = false;
  }
  return {std::move(scope.outputs), std::move(scope.rows)};
}

/// The keys of a `compound` query may name a column of any of its parts, so each counts as all columns.
void Tracer::apply_modifiers(Node node, Scope& scope, bool compound) {
  const auto add_key = [&](Node key) {
    absorb(scope.rows,
           compound ? by_position(key, scope.outputs).value_or(all_of(scope.outputs)) : sorting_key(key, node, scope));
  };
  for (const Node modifier : node["modifiers"].items()) {
    const std::string& type = modifier["type"].text();
    if (type == "DISTINCT_MODIFIER") {
      if (!modifier["distinct_on_targets"]) absorb(scope.rows, scope.outputs);
      for (const Node key : modifier["distinct_on_targets"].items()) add_key(key);
    } else if (type == "ORDER_MODIFIER") {
      const std::vector<Node> orders = modifier["orders"].items();
      if (sorts_by_all(orders)) {
        absorb(scope.rows, scope.outputs);
        continue;
      }
      for (const Node order : orders) add_key(order["expression"]);
    } else {
      require(type == "LIMIT_MODIFIER" || type == "LIMIT_PERCENT_MODIFIER");
      for (const char* bound : {"limit", "offset"}) {
        if (modifier[bound]) absorb(scope.rows, expression(modifier[bound], scope));
      }
    }
  }
}

Value Tracer::grouping_key(Node key, Scope& scope) {
  if (auto output = by_position(key, scope.outputs)) return *std::move(output);
  Value value = expression(key, scope);
  if (key.is("POSITIONAL_REFERENCE") && key["index"].number() <= std::ssize(scope.outputs)) {
    absorb(value, at_position(scope.outputs, key["index"]));
  }
  return value;
}

Value Tracer::sorting_key(Node key, Node node, Scope& scope) {
  if (key.is("COLLATE")) key = key["child"];
  if (auto output = by_position(key, scope.outputs)) return *std::move(output);
  if (key.is("POSITIONAL_REFERENCE")) return at_position(scope.outputs, key["index"]);
  if (!key.is("COLUMN_REF") || key["column_names"].items().size() > 1) return expression(key, scope);

  // A bare name means an alias before it means a column.
  const std::string name = lower(key["column_names"].texts().front());
  Value value;
  bool aliased = false;
  for (const Node item : node["select_list"].items()) aliased |= lower(item["alias"].text()) == name;
  const auto named = [&](const Value& output) { return has_name(output, name); };
  if (!aliased || std::ranges::none_of(scope.outputs, named)) return expression(key, scope);
  for (const Value& output : scope.outputs) {
    if (named(output)) absorb(value, output);
  }
  return value;
}

}  // namespace headrace::sql::tracing
