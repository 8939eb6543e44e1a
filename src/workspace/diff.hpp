#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/column_change.hpp"
#include "read/row_diff.hpp"
#include "store/run.hpp"
#include "workspace/workspace.hpp"

namespace headrace::workspace {

struct TableDiff {
  std::string name;
  /// "added", "removed" or "changed".
  std::string_view change;
  /// Nothing where the run has no rows for it, as for a view.
  std::optional<std::int64_t> rows_before;
  std::optional<std::int64_t> rows_after;
  std::vector<engine::ColumnChange> columns;
  /// Only if both runs have rows for it.
  std::optional<read::RowDiff> rows;
};

struct Diff {
  store::Run before;
  store::Run after;
  /// Those that differ, upstream first.
  std::vector<TableDiff> tables;
  /// Only their SQL is compared.
  std::vector<TableDiff> views;
  std::int64_t same = 0;
  std::vector<std::string> notices;
};

/// Compares two complete runs, named as in `read::open_run`, in the tables that `names` gives, or in all. Opens no
/// engine if they hold the same rows.
Diff diff(Workspace& workspace, std::string_view before, std::string_view after, const std::vector<std::string>& names,
          int examples);

}  // namespace headrace::workspace
