#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "sql/functions.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql::tracing {
namespace {

/// Classes whose value follows from their operands alone.
constexpr std::array<std::string_view, 9> kPlainClasses{"BETWEEN",     "CASE",     "CAST",     "COLLATE",  "COMPARISON",
                                                        "CONJUNCTION", "CONSTANT", "OPERATOR", "PARAMETER"};

/// A lambda's parameter needs no value of its own: that comes from the other arguments of the same call. A column of
/// the same name counts all the same, since `x -> y` may be the JSON operator.
Value named_value(const std::vector<std::string>& parts, const Scope& scope) {
  if (std::optional<Value> value = scope.resolve(parts)) return *std::move(value);
  const std::string first = lower(parts.front());
  require(std::ranges::contains(scope.lambda_parameters, first) || (parts.size() == 1 && is_clock_keyword(first)));
  return {};
}

Value column_value(Node node, const Scope& scope) {
  const std::vector<std::string> parts = node["column_names"].texts();
  Value value = named_value(parts, scope);
  if (!has_name(value, parts.back())) value.name = parts.back();
  return value;
}

Value positional_value(Node node, const Scope& scope) {
  std::int64_t position = node["index"].number();
  for (const Binding& binding : scope.bindings) {
    if (position >= 1 && position <= std::ssize(binding.columns)) return binding.columns[position - 1];
    position -= std::ssize(binding.columns);
  }
  throw Unknown();
}

/// In `t.a.lower()`, the parser takes the first argument for a catalog and a schema.
std::vector<std::string> receiver_of(Node call) {
  const std::string& catalog = call["catalog"].text();
  const std::string& schema = call["schema"].text();
  if (catalog.empty() && (schema.empty() || lower(schema) == "main")) return {};
  return catalog.empty() ? std::vector{schema} : std::vector{catalog, schema};
}

}  // namespace

Value Tracer::expression(Node node, Scope& scope) {
  const std::string& kind = node["class"].text();
  if (kind == "COLUMN_REF") return column_value(node, scope);
  if (kind == "POSITIONAL_REFERENCE") return positional_value(node, scope);
  if (kind == "FUNCTION" || kind == "WINDOW") return call(node, scope);
  if (kind == "LAMBDA") return lambda(node, scope);
  if (kind == "SUBQUERY") return subquery(node, scope);
  if (kind == "STAR") {
    if (scope.current_column != nullptr) return *scope.current_column;
    Value all;
    for (const Value& column : expand(node, scope)) absorb_with_name(all, column);
    return all;
  }
  require(std::ranges::contains(kPlainClasses, kind));
  Value value = operands(node, scope);
  if (kind == "CAST" && node["cast_type"]["id"].text() == "LIST") value.type = kSomeList;
  return value;
}

Value Tracer::operands(Node node, Scope& scope) {
  Value value;
  for (const Node operand : node.operands()) absorb(value, expression(operand, scope));
  return value;
}

Value Tracer::call(Node node, Scope& scope) {
  const std::string function = lower(node["function_name"].text());
  require(!(names_.is_opaque_macro && names_.is_opaque_macro(function)));
  Value value = operands(node, scope);
  if (const std::vector<std::string> receiver = receiver_of(node); !receiver.empty()) {
    const std::string first = lower(receiver.front());
    const bool may_be_schema = first == "system" || first == "pg_catalog";
    absorb(value, may_be_schema ? scope.resolve(receiver).value_or(Value{}) : named_value(receiver, scope));
  }
  // The rows that these make are there even if nothing reads their values.
  if (unnests(function) || may_be_macro(function)) absorb(scope.rows, value);
  if (returns_list(function) && !may_be_macro(function)) value.type = kSomeList;
  return value;
}

Value Tracer::lambda(Node node, Scope& scope) {
  const std::size_t outer = scope.lambda_parameters.size();
  const Node left = node["lhs"];
  const bool several = left.is("FUNCTION") && left["function_name"].text() == "row";
  for (const Node parameter : several ? left["children"].items() : std::vector{left}) {
    if (!parameter.is("COLUMN_REF")) continue;
    const std::vector<std::string> parts = parameter["column_names"].texts();
    if (parts.size() == 1) scope.lambda_parameters.push_back(lower(parts.front()));
  }
  Value value = operands(node, scope);
  scope.lambda_parameters.resize(outer);
  return value;
}

Value Tracer::subquery(Node node, Scope& scope) {
  Value value = operands(node, scope);
  const Relation relation = query(node["subquery"]["node"], &scope);
  absorb(value, relation.rows);
  if (node["subquery_type"].text() != "EXISTS") absorb(value, relation.columns);
  return value;
}

bool Tracer::may_be_macro(const std::string& function) const {
  return !names_.is_macro || names_.is_macro(function);
}

/// DuckDB refuses to mix aggregates with bare columns under GROUP BY ALL, so one aggregate rules out a key.
bool Tracer::surely_aggregates(Node node) const {
  if (node.is("STAR")) return false;
  if (node.is("FUNCTION")) {
    const std::string function = lower(node["function_name"].text());
    if (may_be_macro(function)) return false;
    if (is_aggregate(function)) return true;
  }
  return std::ranges::any_of(node.operands(), [&](Node operand) { return surely_aggregates(operand); });
}

}  // namespace headrace::sql::tracing
