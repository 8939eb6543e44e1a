#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sql/provenance_relation.hpp"

namespace headrace::sql::tracing {

/// One table of a FROM clause. `schema` and `alias` are in lower case, and may be empty.
struct Binding {
  std::string schema;
  std::string alias;
  Values columns;
  /// For each column that USING has merged with others, by position: an index into `Scope::merged`.
  std::map<std::size_t, std::size_t> merged_into;
};

/// What names can mean at one point of a query.
struct Scope {
  /// The enclosing query, or the left side of a lateral join.
  const Scope* outer = nullptr;
  std::vector<Binding> bindings;
  /// The columns that USING and NATURAL have made out of several.
  Values merged;
  /// One of those comes from a full join, and so is an expression to DuckDB and not a column.
  bool coalesces = false;
  /// The select list, as far as it has been read.
  Values outputs;
  /// After grouping, an alias may win over a column of the same name.
  bool aliases_compete = false;
  std::vector<std::string> lambda_parameters;
  /// While an expression is expanded over COLUMNS(…): the column whose turn it is.
  const Value* current_column = nullptr;
  /// What has been found so far to decide the rows.
  Value rows;

  /// The columns of the FROM clause that go by this name with no qualifier.
  [[nodiscard]] Values columns_named(const std::string& name) const;

  /// What a dotted name stands for. Where DuckDB's choice hangs on more than names, it depends on every candidate.
  [[nodiscard]] std::optional<Value> resolve(const std::vector<std::string>& parts) const;
};

}  // namespace headrace::sql::tracing
