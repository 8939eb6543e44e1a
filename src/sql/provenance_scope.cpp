#include "sql/provenance_scope.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace headrace::sql::tracing {
namespace {

/// DuckDB names a column with no alias after its expression, as in `"sum(a)"`, `"1"` or `"NULL"`.
bool may_spell_expression(const std::string& name) {
  return name.find_first_of(" !\"#$'()*+-./:<=>[{") != std::string::npos || name.find_first_of("0123456789") == 0 ||
         lower(name).starts_with("null");
}

/// Gathers what one dotted name may mean, from the innermost scope outwards.
class Lookup {
 public:
  explicit Lookup(const std::vector<std::string>& parts) {
    for (const std::string& part : parts) parts_.push_back(lower(part));
  }

  /// Returns whether the name is sure to mean something here, so that outer scopes are hidden.
  bool search(const Scope& scope) {
    bool sure = false;
    for (const Binding& binding : scope.bindings) sure |= search_qualified(binding);
    if (sure) return true;

    // DuckDB moves on to the outer query if a struct turns out to lack the field.
    const Values columns = scope.columns_named(parts_[0]);
    for (const Value& column : columns) add(column, 1);
    for (const Binding& binding : scope.bindings) search_unnamed(binding, parts_[0]);
    if (!columns.empty() && parts_.size() == 1 && !scope.aliases_compete) return true;

    const std::size_t alias = parts_.size() == 2 && parts_[0] == "alias" ? 1 : 0;
    for (const Value& output : scope.outputs) {
      if (has_name(output, parts_[0])) add(output, 1);
      if (alias == 1 && has_name(output, parts_[1])) add(output, 2);
    }
    for (const Binding& binding : scope.bindings) {
      if (columns.empty() && binding.alias == parts_.back()) add_row(binding);
    }
    return false;
  }

  std::optional<Value> found;

 private:
  /// Tries `table.column`, `schema.table.column` and `catalog.schema.table.column`, each with any fields after it.
  bool search_qualified(const Binding& binding) {
    bool sure = false;
    for (std::size_t at = 1; at < std::min<std::size_t>(parts_.size(), 4); ++at) {
      if (binding.alias != parts_[at - 1]) continue;
      const bool in_schema = at > 1 && binding.schema == parts_[at - 2];
      search_unnamed(binding, parts_[at]);
      for (const Value& column : binding.columns) {
        if (!has_name(column, parts_[at])) continue;
        add(column, at + 1);
        sure |= at + 1 == parts_.size() && (at == 1 || (at == 2 && in_schema));
      }
    }
    return sure;
  }

  /// An unnamed column may also have taken a name from a later one, which then has a suffix.
  void search_unnamed(const Binding& binding, const std::string& name) {
    if (may_spell_expression(name) && std::ranges::contains(binding.columns, "", &Value::name)) add_row(binding);
  }

  /// The whole row as a struct, whose fields are named after the columns.
  void add_row(const Binding& binding) {
    Value row;
    for (const Value& column : binding.columns) absorb_with_name(row, column);
    add(row, 0);
  }

  /// `spent` parts of the name led to `value`; any others are fields.
  void add(const Value& value, std::size_t spent) {
    Value meaning = value;
    if (spent != parts_.size()) {
      meaning = {};
      absorb(meaning, value);
    }
    if (!found) {
      found = std::move(meaning);
    } else if (found->wiring != meaning.wiring || found->from != meaning.from) {
      unite(*found, meaning);
    }
  }

  std::vector<std::string> parts_;
};

}  // namespace

Values Scope::columns_named(const std::string& name) const {
  Values found;
  for (const Binding& binding : bindings) {
    for (std::size_t at = 0; at < binding.columns.size(); ++at) {
      if (!has_name(binding.columns[at], name)) continue;
      const auto into = binding.merged_into.find(at);
      found.push_back(into == binding.merged_into.end() ? binding.columns[at] : merged[into->second]);
    }
  }
  return found;
}

std::optional<Value> Scope::resolve(const std::vector<std::string>& parts) const {
  Lookup lookup(parts);
  for (const Scope* scope = this; scope != nullptr && !lookup.search(*scope);) scope = scope->outer;
  return std::move(lookup.found);
}

}  // namespace headrace::sql::tracing
