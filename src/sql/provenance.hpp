#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/connection.hpp"
#include "engine/version.hpp"

// The one analysis of where a query's columns come from. Column cutoff and lineage both ask it.
namespace headrace::sql {

/// A column of an input, by the names that the input's own provenance gave.
struct InputColumn {
  std::string table;
  std::string column;

  auto operator<=>(const InputColumn&) const = default;
};

using InputColumns = std::set<InputColumn>;

struct OutputColumn {
  /// Empty where only DuckDB's binder knows it, as for an expression with no alias.
  std::string name;
  /// Every input column that its value can depend on, given which rows there are.
  InputColumns from;
  /// Its value is that of the one column in `from`, unchanged.
  bool copied = false;
};

struct Provenance {
  std::vector<OutputColumn> columns;
  /// The input columns that decide which rows there are, how many, and in what order.
  InputColumns rows_from;

  /// Of a stored table: each column is a copy of itself.
  static Provenance of_table(const std::string& table, const engine::Schema& schema);

  /// All that the result depends on. If two states of the inputs have the same bags of rows in these columns, and the
  /// same used columns, the query can give the same result on both.
  [[nodiscard]] InputColumns used() const;
};

/// What the query's names stand for. Arguments are in lower case.
struct Names {
  /// A stored table's or a view's provenance; nothing if unknown.
  std::function<std::optional<Provenance>(const std::string& schema, const std::string& name)> table;
  /// Whether a function is a macro of the project that may depend on more than its arguments' values.
  std::function<bool(const std::string& function)> is_opaque_macro;
};

/// Nothing if the query holds anything that the analysis does not know; callers then take their safe path.
std::optional<Provenance> provenance_of(engine::Connection& connection, const std::string& query, const Names& names);

}  // namespace headrace::sql
