#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// What a model or source demands of its rows. The numbers of these enums are stored, so new values go at the end.
namespace headrace::project {

enum class OnViolation : std::uint8_t { Fail, Hold, Quarantine, Warn };

constexpr std::string_view name_of(OnViolation response) {
  constexpr std::string_view kNames[] = {"fail", "hold", "quarantine", "warn"};
  return kNames[static_cast<int>(response)];
}

enum class Demand : std::uint8_t { NotNull, Unique, Values, Min, Max, Format, Pattern, References, Require, Query };

/// As its key spells it.
constexpr std::string_view name_of(Demand demand) {
  constexpr std::string_view kNames[] = {"not_null", "unique",  "values",     "min",     "max",
                                         "format",   "pattern", "references", "require", "query"};
  return kNames[static_cast<int>(demand)];
}

/// A value that a check compares with, or the lower-case name of the var that gives it.
struct Operand {
  std::string text;
  bool is_var = false;

  auto fields(this auto& self) { return std::tie(self.text, self.is_var); }
};

/// How many rows may break a check and only warn.
struct Tolerance {
  std::int64_t rows = 0;
  /// Of the table's rows.
  std::int64_t millionths = 0;

  bool operator==(const Tolerance&) const = default;
  [[nodiscard]] bool covers(std::int64_t broken, std::int64_t all) const {
    return broken <= rows + all * millionths / 1'000'000;
  }
  auto fields(this auto& self) { return std::tie(self.rows, self.millionths); }
};

struct Check {
  Demand demand = Demand::Require;
  /// The author's, or one such as `min(amount)`. No other check of the table has it.
  std::string name;
  std::vector<std::string> columns;
  /// The allowed values, the bound, the format, the pattern, the referenced table and its column, or the SQL.
  std::vector<Operand> operands;
  std::string where;
  Tolerance tolerance;
  /// Never empty once the definition is whole.
  std::optional<OnViolation> on_violation;
  /// It says `false`, and so only takes the place of a default.
  bool is_off = false;
  std::string file;
  int line = 0;

  // These are filled in as the definition is made whole.
  /// The text of its probe: the query, or a SELECT of the condition that `where` and `require` put on a violation.
  std::shared_ptr<const std::string> sql;
  /// Its SQL reads the table itself, as `this`.
  bool reads_this = false;
  /// Of a reference: the position of the referenced table, which may be its own.
  std::uint32_t target = 0;

  /// Whether a violation changes the rows that readers get, so that they must wait for it.
  [[nodiscard]] bool gates() const {
    return on_violation == OnViolation::Hold || on_violation == OnViolation::Quarantine;
  }

  auto fields(this auto& self) {
    return std::tie(self.demand, self.name, self.columns, self.operands, self.where, self.tolerance, self.on_violation,
                    self.is_off, self.file, self.line);
  }
};

/// The two columns that make a table's rows the edges of a graph.
struct Edge {
  std::string from;
  std::string to;

  auto fields(this auto& self) { return std::tie(self.from, self.to); }
};

/// All but the columns' types. What is not said is empty.
struct Contract {
  /// Those under `columns:` too.
  std::vector<Check> checks;
  /// Never empty once the definition is whole.
  std::optional<OnViolation> on_violation;
  /// Whether a failure keeps the last version, and lets the run go on.
  std::optional<bool> holds_on_error;
  std::optional<Edge> edge;
  /// Where `edge` is said.
  std::string edge_file;
  int edge_line = 0;

  auto fields(this auto& self) {
    return std::tie(self.checks, self.on_violation, self.holds_on_error, self.edge, self.edge_file, self.edge_line);
  }
};

}  // namespace headrace::project
