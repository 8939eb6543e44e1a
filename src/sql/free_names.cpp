#include "sql/free_names.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sql/functions.hpp"

namespace headrace::sql {
namespace {

std::string name_in(const Tree& node, const char* member) {
  return lower(node.at(member).get<std::string>());
}

struct Search {
  const std::vector<std::string>& parameters;
  std::vector<std::string> lambda_parameters;

  bool finds(const Tree& node) {
    const std::string kind = node.is_object() ? node.value("class", "") : "";
    // Inside a subquery DuckDB does not even replace the `x` of `x.f`.
    if (kind == "SUBQUERY" || kind == "STAR" || kind == "POSITIONAL_REFERENCE") return true;
    if (kind == "COLUMN_REF") return is_free(node);
    if (kind == "FUNCTION" || kind == "WINDOW") {
      // DuckDB replaces the `x` of `x.lower()`, but not that of `x.f.lower()`.
      if (!name_in(node, "catalog").empty()) return true;
      const std::string receiver = name_in(node, "schema");
      const bool is_method = !receiver.empty() && receiver != "main";
      if (is_method && !std::ranges::contains(parameters, receiver)) return true;
      // Anywhere else, `x -> y` is the JSON operator.
      const Tree& arguments = node.at("children");
      if (takes_lambda(name_in(node, "function_name")) && arguments.size() == (is_method ? 1 : 2) &&
          arguments.back().at("class") == "LAMBDA") {
        return (!is_method && finds(arguments[0])) || finds_in_lambda(arguments.back());
      }
    }
    return std::ranges::any_of(node, [&](const Tree& member) { return member.is_structured() && finds(member); });
  }

  bool finds_in_lambda(const Tree& lambda) {
    Search inside = *this;
    const Tree& left = lambda.at("lhs");
    for (const Tree& parameter : left.contains("children") ? left.at("children") : Tree::array({left})) {
      if (!parameter.contains("column_names")) return true;
      inside.lambda_parameters.push_back(lower(parameter.at("column_names").back().get<std::string>()));
    }
    return inside.finds(lambda.at("expr"));
  }

  [[nodiscard]] bool is_free(const Tree& reference) const {
    const Tree& parts = reference.at("column_names");
    const std::string first = lower(parts.front().get<std::string>());
    if (std::ranges::contains(lambda_parameters, first)) return parts.size() > 1;
    // DuckDB takes the `x` of `x.f`, or of `f := x`, for a lambda's parameter `f`, and leaves it in place.
    return !std::ranges::contains(parameters, first) ||
           std::ranges::contains(lambda_parameters, lower(parts.back().get<std::string>())) ||
           std::ranges::contains(lambda_parameters, name_in(reference, "alias"));
  }
};

}  // namespace

bool has_free_names(const Tree& body, const std::vector<std::string>& parameters) {
  return Search{parameters}.finds(body);
}

}  // namespace headrace::sql
