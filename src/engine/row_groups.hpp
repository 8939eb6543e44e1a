#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "engine/connection.hpp"

namespace headrace::engine {

/// Positions in a file. `end` is excluded.
struct RowRange {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

/// For each of two Parquet files, the rows outside the row groups that both have byte for byte. Nothing if they share
/// none. No value is decoded.
std::optional<std::pair<std::vector<RowRange>, std::vector<RowRange>>> unshared_rows(Connection& connection,
                                                                                     const std::filesystem::path& a,
                                                                                     const std::filesystem::path& b);

}  // namespace headrace::engine
