#pragma once

#include <cstdint>
#include <string>

#include "engine/connection.hpp"

namespace headrace::checks {

/// Whether a query's one column, of BIGINTs from `least` to `most` and no NULL, is sure to repeat no value. It takes a
/// bit for each number in between, and a tenth of the time that grouping does.
bool are_distinct(engine::Connection& connection, const std::string& query, std::int64_t least, std::int64_t most);

/// Whether that is worth its memory, for so many rows.
bool fits_a_bitmap(std::int64_t least, std::int64_t most, std::int64_t rows);

}  // namespace headrace::checks
