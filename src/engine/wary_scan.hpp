#pragma once

#include <filesystem>
#include <string>

#include "engine/version.hpp"

namespace headrace::engine {

/// As `scan_sql`, for conditions that must see NaN. Other writers of Parquet leave it out of a column's bounds, and
/// DuckDB then answers from those. Never take the `max` of a float from it: DuckDB would answer NaN.
std::string wary_scan_sql(const Version& version, const std::filesystem::path& folder);

}  // namespace headrace::engine
