#include <set>

#include "base/text.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql::tracing {
namespace {

std::vector<std::string> names_in_common(const Scope& left, const Scope& right) {
  std::set<std::string> names;
  for (const Scope* side : {&left, &right}) {
    for (const Binding& binding : side->bindings) {
      for (const Value& column : binding.columns) {
        require(!column.name.empty());
        if (side == &left && !right.columns_named(column.name).empty()) names.insert(lower(column.name));
      }
    }
  }
  return {names.begin(), names.end()};
}

void pad_with_nulls(Scope& side) {
  for (Value& column : side.merged) column.copied = false;
  for (Binding& binding : side.bindings) {
    for (Value& column : binding.columns) column.copied = false;
  }
}

void append(Scope& left, Scope right) {
  for (Binding& binding : right.bindings) {
    for (auto& [column, into] : binding.merged_into) into += left.merged.size();
    left.bindings.push_back(std::move(binding));
  }
  left.merged.insert(left.merged.end(), right.merged.begin(), right.merged.end());
  left.coalesces |= right.coalesces;
  absorb(left.rows, right.rows);
}

/// Makes all columns of the key's name into one.
void merge(Scope& scope, Value key) {
  for (Binding& binding : scope.bindings) {
    for (std::size_t at = 0; at < binding.columns.size(); ++at) {
      if (has_name(binding.columns[at], key.name)) binding.merged_into[at] = scope.merged.size();
    }
  }
  scope.merged.push_back(std::move(key));
}

/// The one column of that name, which an earlier USING may have made out of several.
Value join_key(const Scope& side, const std::string& name) {
  std::set<std::size_t> merged;
  std::size_t apart = 0;
  for (const Binding& binding : side.bindings) {
    for (std::size_t at = 0; at < binding.columns.size(); ++at) {
      if (!has_name(binding.columns[at], name)) continue;
      if (binding.merged_into.contains(at)) {
        merged.insert(binding.merged_into.at(at));
      } else {
        ++apart;
      }
    }
  }
  require(merged.size() + apart == 1);
  return side.columns_named(name).front();
}

}  // namespace

Scope Tracer::join(Node table, const Scope* outer) {
  const std::string& type = table["join_type"].text();
  const std::string& form = table["ref_type"].text();
  const bool filters = type == "SEMI" || type == "ANTI";
  require(filters || type == "INNER" || type == "LEFT" || type == "RIGHT" || type == "FULL");
  require(form == "REGULAR" || form == "NATURAL" || form == "CROSS" || form == "ASOF" || form == "POSITIONAL");

  Scope scope = from(table["left"], outer);
  // Any subquery or table function on the right sees the left, with or without LATERAL.
  Scope right = from(table["right"], &scope);
  Values keys;
  for (const std::string& name : form == "NATURAL" ? names_in_common(scope, right) : table["using_columns"].texts()) {
    const Values sides{join_key(scope, name), join_key(right, name)};
    absorb(scope.rows, sides);
    keys.push_back(sides[type == "RIGHT" ? 1 : 0]);
    if (type == "FULL") absorb(keys.back(), sides[1]);
  }
  if (type == "RIGHT" || type == "FULL" || form == "POSITIONAL") pad_with_nulls(scope);
  if (type == "LEFT" || type == "FULL" || form == "POSITIONAL") pad_with_nulls(right);

  const std::size_t on_the_left = scope.bindings.size();
  append(scope, std::move(right));
  scope.coalesces |= type == "FULL" && !keys.empty();
  for (Value& key : keys) merge(scope, std::move(key));
  if (table["condition"]) absorb(scope.rows, expression(table["condition"], scope));
  if (filters) scope.bindings.resize(on_the_left);
  return scope;
}

}  // namespace headrace::sql::tracing
