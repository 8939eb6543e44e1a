#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/digest.hpp"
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
  /// The stored type that it still has, `ANY[]` for some other list, or else empty. It decides what UNNEST yields.
  std::string type;
  /// Its share of `Provenance::wiring`.
  Digest wiring;
};

struct Provenance {
  std::vector<OutputColumn> columns;
  /// The input columns that decide which rows there are, how many, and in what order.
  InputColumns rows_from;
  /// The rows' share of `wiring`.
  Digest rows_wiring;

  /// Of a stored table: each column is a copy of itself.
  static Provenance of_table(const std::string& table, const engine::Schema& schema);

  /// All that the result depends on. If two states of the inputs have the same bags of rows in these columns, and the
  /// same `wiring`, the query can give the same result on both.
  [[nodiscard]] InputColumns used() const;

  /// Names which input column plays which part in this query. Equal `used` columns are not enough: when an input's
  /// columns change places, `#1 - #2`, `t(a, b)` and a UNION of stars use the same ones to another effect.
  [[nodiscard]] Digest wiring() const;
};

/// What the query's names stand for. Arguments are in lower case.
struct Names {
  /// A stored table's or a view's provenance; nothing if unknown.
  std::function<std::optional<Provenance>(const std::string& schema, const std::string& name)> table;
  /// Whether a function is a macro of the project that may depend on more than its arguments' values: it, or
  /// a macro that it calls, reads a table or has `Facts::free_names`.
  std::function<bool(const std::string& function)> is_opaque_macro;
  /// Whether it is a macro of the project at all, and so may hide an UNNEST or replace a built-in function. Left
  /// unset, any function may be one, and all arguments in a select list count as deciding rows.
  std::function<bool(const std::string& function)> is_macro;
};

/// Nothing if the query holds anything that the analysis does not know; callers then take their safe path.
std::optional<Provenance> provenance_of(engine::Connection& connection, const std::string& query, const Names& names);

}  // namespace headrace::sql
