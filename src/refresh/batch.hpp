#pragma once

#include <string>

#include "refresh/update.hpp"

namespace headrace::refresh {

/// The rows that a merge or history model's query gives in one run: one for each key, with the table's types.
struct Batch {
  engine::Version rows;
  /// Of the table, once this batch is in it.
  engine::Schema table_schema;
  /// Queries for the rows that `delete_when` leaves, and for those that it picks.
  std::string kept;
  std::string deleted;
};

/// Runs the query. Throws `DuplicateKey` if it repeats a key and `newest_by` does not decide.
Batch take_batch(const Build& build);

}  // namespace headrace::refresh
