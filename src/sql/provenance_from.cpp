#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql::tracing {
namespace {

std::vector<std::string> columns_of_function(const std::string& function) {
  if (function == "range" || function == "generate_series" || function == "unnest") return {function};
  require(function == "json_each" || function == "json_tree");
  return {"key", "value", "type", "atom", "id", "parent", "fullkey", "path"};
}

}  // namespace

Scope Tracer::from(Node table, const Scope* outer) {
  const std::string& type = table["type"].text();
  if (type == "EMPTY") return {.outer = outer};
  if (type == "JOIN") {
    require(table["alias"].text().empty());
    return join(table, outer);
  }

  Binding binding;
  Relation relation;
  if (type == "BASE_TABLE") {
    relation = named_table(table, binding);
  } else if (type == "SUBQUERY") {
    relation = query(table["subquery"]["node"], outer);
  } else if (type == "TABLE_FUNCTION") {
    relation = table_function(table, outer);
    binding.alias = lower(table["function"]["function_name"].text());
  } else if (type == "EXPRESSION_LIST") {
    relation = values_list(table, outer);
  } else {
    require(type == "PIVOT");
    relation = table["aggregates"] ? pivot(table, outer) : unpivot(table, outer);
  }
  if (!table["alias"].text().empty()) binding = {.alias = lower(table["alias"].text())};
  binding.columns = std::move(relation.columns);
  const Digest place{.low = ++places_};
  for (Value& column : binding.columns) mark(column, place);
  rename(binding.columns, table[type == "EXPRESSION_LIST" ? "expected_names" : "column_name_alias"].texts());

  Scope scope{.outer = outer, .rows = std::move(relation.rows)};
  scope.bindings.push_back(std::move(binding));
  return scope;
}

Relation Tracer::named_table(Node table, Binding& binding) {
  require(!table["at_clause"]);
  const std::string& catalog = table["catalog_name"].text();
  binding.schema = lower(table["schema_name"].text());
  binding.alias = lower(table["table_name"].text());
  if (binding.schema.empty()) {
    for (const Cte& cte : ctes_ | std::views::reverse) {
      if (cte.name != binding.alias) continue;
      require(cte.relation.has_value());
      return *cte.relation;
    }
  }
  // A file goes by part of its name, and `recurring` belongs to USING KEY.
  require(binding.alias.find_first_of("./") == std::string::npos && binding.schema != "recurring");
  std::optional<Provenance> input =
      names_.table((catalog.empty() ? "" : lower(catalog) + ".") + binding.schema, binding.alias);
  require(input.has_value());
  rename(input->columns, {});
  return {std::move(input->columns), {.from = std::move(input->rows_from), .wiring = input->rows_wiring}};
}

Relation Tracer::table_function(Node table, const Scope* outer) {
  const Node call = table["function"];
  const std::string function = lower(call["function_name"].text());
  require(!(names_.is_macro && names_.is_macro(function)) &&
          !(names_.is_opaque_macro && names_.is_opaque_macro(function)));
  std::vector<std::string> names = columns_of_function(function);
  if (table["with_ordinality"].text() == "WITH_ORDINALITY") names.emplace_back("ordinality");

  Scope scope{.outer = outer};
  Relation relation;
  for (const Node argument : call["children"].items()) {
    // An option, written `name := x` or `name = x`, may change the columns.
    require(argument["alias"].text().empty() && argument["type"].text() != "COMPARE_EQUAL");
    absorb(relation.rows, expression(argument, scope));
  }
  for (std::string& name : names) {
    Value column{.name = std::move(name), .wiring = {.low = relation.columns.size()}};
    absorb(column, relation.rows);
    relation.columns.push_back(std::move(column));
  }
  return relation;
}

Relation Tracer::values_list(Node table, const Scope* outer) {
  Scope scope{.outer = outer};
  Values columns;
  for (const Node row : table["values"].items()) {
    const std::vector<Node> cells = row.items();
    while (columns.size() < cells.size()) {
      columns.push_back({.name = "col" + std::to_string(columns.size()), .wiring = {.low = columns.size()}});
    }
    for (std::size_t at = 0; at < cells.size(); ++at) absorb(columns[at], expression(cells[at], scope));
  }
  return {std::move(columns), std::move(scope.rows)};
}

}  // namespace headrace::sql::tracing
