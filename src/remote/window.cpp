#include "remote/window.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace headrace::remote {
namespace {

constexpr std::size_t kMostPartitions = 100'000;

}  // namespace

Window::Window(const project::Remote& remote, const Cursor* cursor, const std::string& timezone, Timestamp now)
    : calendar(remote.grain, timezone, {"", std::string(engine::kZonedType)}) {
  const auto partition_of = [&](Timestamp time) { return calendar.interval_of(time.time_since_epoch().count()); };
  const std::chrono::seconds lookback(seconds_in(remote.lookback.value_or(project::Lookback())));
  current = partition_of(now);
  if (!remote.start.empty()) first = partition_of(parse_time(remote.start, timezone));
  if (cursor != nullptr)
    first = std::max(first, std::optional(partition_of(std::min(cursor->through, now) - lookback)));
  first_open = *std::max(first, std::optional(partition_of(now - lookback)));
}

std::vector<Interval> Window::partitions() const {
  std::vector<Interval> all;
  for (Interval partition = first.value(); partition <= current; partition = calendar.next(partition)) {
    // The hour that clocks skip has no time in it.
    if (start(partition) < start(calendar.next(partition))) all.push_back(partition);
    if (all.size() > kMostPartitions)
      throw Error(Code::LimitExceeded, "the window has over 100,000 partitions; use a later start or a coarser grain");
  }
  return all;
}

Timestamp Window::start(Interval partition) const {
  return Timestamp(std::chrono::microseconds(calendar.start(partition)));
}

}  // namespace headrace::remote
