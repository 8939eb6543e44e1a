#pragma once

#include <string>

#include "refresh/update.hpp"

namespace headrace::refresh {

/// Whether the column's values sort as they compare, and Parquet keeps their bounds.
bool has_bounds(const engine::Column& column);

/// A condition that `expression` meets wherever it equals a value of `column` in `keys`, in a form that lets DuckDB
/// skip row groups. It is `true` where there is no such form.
std::string within_range(const Build& build, const std::string& expression, const engine::Version& keys,
                         const engine::Column& column);

}  // namespace headrace::refresh
