#pragma once

#include <string>
#include <vector>

#include "engine/connection.hpp"
#include "unit/test_files.hpp"

namespace headrace::unit {

/// How a model's rows differ from the expected ones, in the columns that the test names.
struct Difference {
  std::vector<std::string> columns;
  /// Expected and not given, and the other way round. A row is here once for each copy too few or too many.
  std::vector<engine::TextRow> missing;
  std::vector<engine::TextRow> unexpected;
  /// If only their order differs: the first row that is out of place, counted from 1. The lists then start there.
  std::size_t out_of_order_at = 0;

  [[nodiscard]] bool empty() const { return missing.empty() && unexpected.empty(); }
};

/// Runs the query, with all of its columns, and takes the expected values as their types.
Difference compare(engine::Connection& connection, const std::string& sql, const Test& test);

}  // namespace headrace::unit
