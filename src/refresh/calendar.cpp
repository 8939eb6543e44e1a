#include "refresh/calendar.hpp"

#include "base/error.hpp"

namespace headrace::refresh {

void require_within_limit(std::size_t intervals) {
  if (intervals <= kMostIntervals) return;
  throw Error(Code::LimitExceeded,
              "more than 100,000 intervals would run at once; use a shorter range or lookback, or a coarser grain");
}

}  // namespace headrace::refresh
