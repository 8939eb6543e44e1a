#pragma once

#include "refresh/update.hpp"

// The kinds of table that a header asks for. For the first two, `Build::current` is the past, or null if there is none.
namespace headrace::refresh {

/// Upserts the query's rows. A column that the query has lost keeps its values.
Update update_merge(const Build& build);

/// Closes the states that the query no longer gives, and opens those that are new.
Update update_history(const Build& build);

/// Computes the intervals that see a changed row, or all if anything else changed.
Update update_intervals(const Build& build);

}  // namespace headrace::refresh
