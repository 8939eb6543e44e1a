#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/connection.hpp"
#include "engine/version.hpp"

namespace headrace::read {

/// One row's values as text, in the compared columns. An added row has no `before`, and a removed one no `after`.
struct Example {
  std::optional<engine::TextRow> before;
  std::optional<engine::TextRow> after;
};

struct RowDiff {
  /// Those that both versions have.
  std::vector<std::string> columns;
  /// Empty if there is none, and then no row counts as changed.
  std::vector<std::string> key;
  std::int64_t added = 0;
  std::int64_t removed = 0;
  std::int64_t changed = 0;
  /// For each column, the changed rows that differ in it.
  std::vector<std::int64_t> changed_in;
  std::vector<Example> examples;
  /// Those that were compared, of both versions together.
  std::int64_t rows_read = 0;
};

/// The parts that a comparison must read: those that the versions do not share.
std::pair<engine::Version, engine::Version> unshared(const engine::Version& before, const engine::Version& after);

/// Compares two bags of rows exactly, in the columns that both have; a retyped column is compared as text. `key` is
/// used if all its columns are among those. Gives up to `examples` of each of added, removed and changed.
RowDiff diff_rows(engine::Engine& engine, const engine::Version& before, const engine::Version& after,
                  const std::filesystem::path& folder, const std::vector<std::string>& key, int examples);

}  // namespace headrace::read
