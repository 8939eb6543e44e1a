#pragma once

#include "store/calendar.hpp"

namespace headrace::refresh {

using store::Calendar;
using store::Interval;
using store::Intervals;
using store::start_text;

inline constexpr std::size_t kMostIntervals = 100'000;

/// Throws `LimitExceeded` if one update would have that many intervals.
void require_within_limit(std::size_t intervals);

}  // namespace headrace::refresh
