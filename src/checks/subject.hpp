#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "checks/rule.hpp"
#include "engine/bound_query.hpp"
#include "store/audit.hpp"
#include "store/parts.hpp"

namespace headrace::checks {

/// Positions among a version's parts.
using Positions = std::vector<std::size_t>;

/// The version that is being checked, and the means to read it and to write beside it. Thread-safe.
struct Subject {
  const engine::Version& version;
  /// Its rows are read back in the order that they have.
  bool ordered;
  engine::Engine& engine;
  store::Parts& parts;
  /// All rows of a query whose columns are all text.
  std::function<std::vector<engine::TextRow>(const std::string&)> ask;
  /// Writes one part, which goes again unless the caller keeps it.
  std::function<engine::Version(const engine::Query&)> write_part;
  /// If it is set: some parts without the rows that a query on their placed scan gives, by deletion lists.
  std::function<engine::Version(const engine::Version&, const std::string&)> without;
  /// Some check's condition reads the whole table.
  bool needs_this = false;

  [[nodiscard]] std::string scan(const engine::Version& rows) const { return scan_sql(rows, parts.folder()); }
  [[nodiscard]] engine::Version of(const Positions& positions) const;
  /// `SELECT items` from the rows of those parts that meet `condition`, in a place where checks' SQL can stand.
  [[nodiscard]] std::string select(const std::string& items, const Positions& positions,
                                   const std::string& condition = "true") const;
  /// The same, from any query for rows of the table.
  [[nodiscard]] std::string select_from(const std::string& items, const std::string& rows,
                                        const std::string& condition) const;
  /// Writes rows that have some of the table's columns.
  [[nodiscard]] engine::Version write(const std::string& sql, bool in_order = false) const;
  /// A row of `items`, which are aggregates that give text, for each of those parts.
  [[nodiscard]] std::vector<engine::TextRow> ask_each(const std::string& items, const Positions& positions,
                                                      const std::string& condition = "true") const;
};

/// Below this many rows, one more statement costs more than it could save.
inline constexpr std::int64_t kFewRows = 20'000;

}  // namespace headrace::checks
