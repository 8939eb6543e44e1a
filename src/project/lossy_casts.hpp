#pragma once

#include <string_view>

namespace headrace::project {

/// Whether DuckDB would accept `text` as the type only by rounding it or by dropping a part: 1.5 as an integer, 0.125
/// as DECIMAL(9,2), a time of day as a DATE, an offset as a TIMESTAMP. It looks into lists, and not into structs.
bool cast_would_lose(std::string_view text, std::string_view type);

}  // namespace headrace::project
