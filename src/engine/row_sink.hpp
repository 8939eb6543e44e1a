#pragma once

#include <mutex>
#include <string>

#include "engine/connection.hpp"
#include "engine/row_hash.hpp"
#include "engine/version.hpp"

namespace headrace::engine {

/// Collects the hashes of rows as they flow through a query, on DuckDB's own threads.
struct RowSink {
  /// The query is stopped at the first value with any other hazard.
  Hazards tolerated;
  std::mutex mutex;
  RowTotals totals;
};

/// Defines `headrace_hash(key, columns…)`, which adds each row to the sink with that key and returns true, and
/// `headrace_row_hash(columns…)`.
void register_row_sinks(duckdb_connection connection, Registry<RowSink>& sinks);

/// A call that gives the hash of a row with these columns, as a UHUGEINT.
std::string row_hash_call(const Schema& schema);

/// A call that hashes the first `columns` columns of the FROM clause into the sink.
std::string hash_call(const Registry<RowSink>::Loan& sink, std::size_t columns);

/// Runs a query with that many columns, for its totals alone.
RowTotals total_rows(Connection& connection, const std::string& query, std::size_t columns);

}  // namespace headrace::engine
