#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace headrace {

using WallTime = std::chrono::local_time<std::chrono::microseconds>;

/// A time zone, by the rules that SQL sees: those of the ICU that DuckDB uses. The standard library's are of another
/// date, and the two differ wherever a law changed in between. Thread-safe.
class Zone {
 public:
  /// Throws `InvalidValue` for a name that is not among `names()`.
  explicit Zone(std::string_view name);

  static std::vector<std::string> names();
  /// Changes when the rules may have.
  static std::string rules_version();

  [[nodiscard]] WallTime to_local(Timestamp time) const;
  /// The first moment at which clocks show that time, or skip it.
  [[nodiscard]] Timestamp to_sys(WallTime time) const;

 private:
  struct Rules;

  [[nodiscard]] std::chrono::milliseconds offset_at(Timestamp time) const;

  /// Null for UTC, which spares most projects the reading of any.
  std::shared_ptr<const Rules> rules_;
};

}  // namespace headrace
