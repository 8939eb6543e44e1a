#pragma once

#include <string>

#include "refresh/update.hpp"

namespace headrace::refresh {

/// Throws `NullTime`, with a count and an example, if `column` is NULL or outside the years 1 to 9999 in any of `rows`.
/// `owner` names the rows, and `effect` says why that matters.
void refuse_null_times(const Build& build, const std::string& rows, const std::string& column, std::string_view owner,
                       std::string_view effect);

}  // namespace headrace::refresh
