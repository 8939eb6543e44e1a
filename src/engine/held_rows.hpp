#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/handles.hpp"
#include "engine/registry.hpp"
#include "engine/row_hash.hpp"

namespace headrace::engine {

/// A small result kept in memory, which a query scans for far less than it takes to open a Parquet file.
struct HeldRows {
  std::vector<std::string> names;
  std::vector<Type> types;
  std::vector<Chunk> chunks;
  RowTotals totals;
};

/// Defines `headrace_rows(key)`, and makes each key the name of a table.
void register_held_rows(duckdb_database database, duckdb_connection connection, Registry<const HeldRows>& held);

/// One BIGINT column.
std::shared_ptr<const HeldRows> hold_numbers(std::string name, std::span<const std::int64_t> numbers);

/// A query for the rows held under `key`.
std::string held_scan_sql(const std::string& key);

}  // namespace headrace::engine
