#pragma once

#include <filesystem>
#include <memory>

#include "engine/bound_query.hpp"
#include "engine/held_rows.hpp"
#include "engine/version.hpp"

namespace headrace::engine {

struct Written {
  /// Has one part, named by the file's name.
  Version version;
  /// The same rows, if the query was `small` and so was its result.
  std::shared_ptr<const HeldRows> held;
};

/// Computes, hashes and writes a query's rows in one pass, such that `scan_sql` gives back exactly those types and
/// values. `file` must be new; it is not synced, and a failure removes it.
Written write_part(Connection& connection, const Query& query, const std::filesystem::path& file);

/// The same, for a query with plain types whose rows are sure to be few. It is planned once, where `write_part` would
/// have DuckDB plan a query on files twice.
Version write_small_part(Connection& connection, const std::string& sql, const std::filesystem::path& file);

}  // namespace headrace::engine
