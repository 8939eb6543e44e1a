#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace headrace {

using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// Passed in wherever the time of day matters, so that tests can move it.
using Clock = std::function<Timestamp()>;

Timestamp system_time();

/// As in 2027-01-02T04:00:00.000000Z.
std::string to_text(Timestamp time);

/// Reads an ISO 8601 date or time. One with no offset is in `zone`. Throws `Usage`.
Timestamp parse_time(std::string_view text, std::string_view zone);

/// As in "3 min" or "2 days".
std::string rough_duration(std::chrono::duration<double> length);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace headrace
