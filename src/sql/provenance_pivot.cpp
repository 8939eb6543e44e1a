#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql::tracing {
namespace {

/// PIVOT and UNPIVOT tell the columns that they consume from those that they keep by name alone.
Values columns_of(const Scope& source) {
  require(source.bindings.size() == 1 && !std::ranges::contains(source.bindings[0].columns, "", &Value::name));
  return source.bindings[0].columns;
}

Value column_named(const Scope& source, const std::string& name) {
  const Values columns = source.columns_named(name);
  require(columns.size() == 1);
  return columns.front();
}

void collect_names(Node node, std::set<std::string>& names) {
  require(!node.is("STAR") && !node.is("LAMBDA") && !node.is("SUBQUERY") && !node.is("POSITIONAL_REFERENCE"));
  if (node.is("COLUMN_REF")) {
    const std::vector<std::string> parts = node["column_names"].texts();
    require(parts.size() == 1);
    names.insert(lower(parts.front()));
  }
  for (const Node operand : node.operands()) collect_names(operand, names);
}

/// What an entry of PIVOT's IN list gives to the names of its columns.
std::string label_of(Node entry) {
  if (!entry["alias"].text().empty()) return entry["alias"].text();
  std::vector<std::string> labels;
  for (const Node value : entry["values"].items()) {
    const std::string& type = value["type"]["id"].text();
    require(type == "VARCHAR" || type == "INTEGER");
    labels.push_back(type == "VARCHAR" ? value["value"].text() : std::to_string(value["value"].number()));
    require(!labels.back().empty());
  }
  require(!labels.empty());
  return join(labels, "_");
}

}  // namespace

Relation Tracer::pivot(Node table, const Scope* outer) {
  Scope source = from(table["source"], outer);
  const std::vector<Node> pivots = table["pivots"].items();
  const std::vector<Node> aggregates = table["aggregates"].items();
  require(pivots.size() == 1 && pivots[0]["entries"]);

  std::set<std::string> consumed;
  Value spread;
  for (const Node key : pivots[0]["pivot_expressions"].items()) {
    collect_names(key, consumed);
    absorb(spread, expression(key, source));
  }
  for (const Node aggregate : aggregates) collect_names(aggregate, consumed);

  Values columns;
  for (const std::string& name : table["groups"].texts()) columns.push_back(column_named(source, name));
  if (columns.empty()) {
    columns = columns_of(source);
    std::erase_if(columns, [&](const Value& column) { return consumed.contains(lower(column.name)); });
  }
  absorb(source.rows, columns);
  absorb(source.rows, spread);
  for (const Node entry : pivots[0]["entries"].items()) {
    for (const Node aggregate : aggregates) {
      const std::string& alias = aggregate["alias"].text();
      Value column{.wiring = {.low = ++places_}};
      // With several aggregates, one that has no alias lends its own text to the name.
      if (!alias.empty() || aggregates.size() == 1) column.name = label_of(entry) + (alias.empty() ? "" : "_" + alias);
      absorb(column, Values{spread, expression(aggregate, source)});
      columns.push_back(std::move(column));
    }
  }
  return {std::move(columns), std::move(source.rows)};
}

Relation Tracer::unpivot(Node table, const Scope* outer) {
  Scope source = from(table["source"], outer);
  const std::vector<Node> pivots = table["pivots"].items();
  const std::vector<std::string> value_names = table["unpivot_names"].texts();
  require(pivots.size() == 1 && value_names.size() == 1 && pivots[0]["unpivot_names"].items().size() == 1);

  Values stacked;
  for (const Node entry : pivots[0]["entries"].items()) {
    for (const Node name : entry["values"].items()) stacked.push_back(column_named(source, name["value"].text()));
    require(!entry["star_expr"]);
  }
  Values columns = columns_of(source);
  Value names{.name = pivots[0]["unpivot_names"].texts().front()};
  Value values{.name = value_names.front()};
  for (const Value& column : stacked) {
    std::erase_if(columns, [&](const Value& kept) { return has_name(kept, column.name); });
    absorb_with_name(values, column);
  }
  // Each stacked column makes a row, unless it is NULL.
  absorb(source.rows, values);
  columns.push_back(std::move(names));
  columns.push_back(std::move(values));
  return {std::move(columns), std::move(source.rows)};
}

}  // namespace headrace::sql::tracing
