#include <algorithm>

#include "base/text.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql::tracing {
namespace {

/// The COLUMNS(…) that turns this expression into several. One under `*COLUMNS` is spread among arguments instead.
std::optional<Node> repeating_star(Node node) {
  if (node.is("STAR")) return node;
  if (node["type"].text() == "OPERATOR_UNPACK") return std::nullopt;
  for (const Node operand : node.operands()) {
    if (const std::optional<Node> star = repeating_star(operand)) return star;
  }
  return std::nullopt;
}

bool is_unnest(Node node) {
  if (!node.is("FUNCTION")) return false;
  const std::string function = lower(node["function_name"].text());
  return function == "unnest" || function == "unlist";
}

/// In the alias of COLUMNS(…), `\0` stands for the column's name.
std::string alias_for(std::string alias, const std::string& name) {
  if (alias.empty()) return name;
  const std::size_t at = alias.find('\\');
  if (at == std::string::npos) return alias;
  require(!name.empty() && alias.substr(at, 2) == "\\0" && alias.find('\\', at + 1) == std::string::npos);
  return alias.replace(at, 2, name);
}

}  // namespace

Values Tracer::select_item(Node item, Scope& scope) {
  const std::string& alias = item["alias"].text();
  const std::optional<Node> star = repeating_star(item);
  if (!star) {
    Value value = expression(item, scope);
    if (!alias.empty()) value.name = alias;
    return is_unnest(item) ? unnested(item, std::move(value), scope) : Values{std::move(value)};
  }

  require(!is_unnest(item));
  const bool is_columns = (*star)["columns"].flag();
  require(!is_columns || (!(*star)["replace_list"] && !(*star)["rename_list"]));
  const bool repeats = is_columns && !item.is("STAR");
  Values columns = is_columns || item.is("STAR") ? expand(*star, scope) : star_like(item, scope);
  for (Value& column : columns) {
    std::string name = alias_for(alias, column.name);
    if (repeats) {
      scope.current_column = &column;
      column = expression(item, scope);
      scope.current_column = nullptr;
    }
    column.name = std::move(name);
  }
  return columns;
}

/// `* LIKE 'a%'` and its kin.
Values Tracer::star_like(Node item, Scope& scope) {
  const bool negated = item["type"].text() == "OPERATOR_NOT";
  const Node test = negated ? item["children"].items().at(0) : item;
  const std::vector<Node> sides = test["children"].items();
  require(sides.size() == 2 && sides[0].is("STAR") && !sides[0]["qualified_exclude_list"] && !scope.coalesces);
  std::string function = test["function_name"].text();
  // DuckDB rewrites this one case to COLUMNS('…'), which matches any part of a name.
  if (function == "regexp_full_match" && !negated && !sides[0]["exclude_list"]) function = "regexp_matches";
  return keep_matching(star_columns(sides[0], scope), function, sides[1], !negated);
}

/// At the root of a select item, UNNEST makes one column of a list, but one for each field of a struct.
Values Tracer::unnested(Node item, Value value, Scope& scope) {
  const std::vector<Node> arguments = item["children"].items();
  require(!arguments.empty() && item["schema"].text().empty());
  const Value argument = expression(arguments[0], scope);
  const bool has_options = arguments.size() > 1;
  if (!argument.type.ends_with(']')) {
    require(!has_options);
    return fields_of(argument);
  }
  // With `recursive`, it goes on into any struct that the list holds.
  require(!has_options || (argument.type != kSomeList && !argument.type.contains('(')));
  if (!has_options && argument.type != kSomeList) value.type = argument.type.substr(0, argument.type.rfind('['));
  return {std::move(value)};
}

}  // namespace headrace::sql::tracing
