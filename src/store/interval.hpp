#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "base/digest.hpp"

namespace headrace::store {

/// An interval, named by its start: the hours since 1970 on the wall clock of the project's time zone.
using Interval = std::int32_t;

/// Sorted.
using Intervals = std::vector<Interval>;

struct IntervalRecord {
  /// Stored, so new values go at the end.
  enum class State : std::uint8_t { Pending, Complete, Failed };

  Interval start = 0;
  Interval end = 0;
  State state = State::Pending;
  std::int64_t rows = 0;
  /// Since it was last marked.
  std::int32_t attempts = 0;
  std::string error;
  /// Its query also gave rows without a time.
  bool has_strays = false;

  auto fields(this auto& self) {
    return std::tie(self.start, self.end, self.state, self.rows, self.attempts, self.error, self.has_strays);
  }
};

constexpr std::string_view name_of(IntervalRecord::State state) {
  constexpr std::string_view kNames[] = {"pending", "complete", "failed"};
  return kNames[static_cast<int>(state)];
}

/// The intervals that see some row of one part of an input.
struct Reach {
  Digest part;
  Intervals intervals;
  /// The part also has rows without a time.
  bool has_strays = false;

  auto fields(this auto& self) { return std::tie(self.part, self.intervals, self.has_strays); }
};

/// What is known of one version of an interval model.
struct Epoch {
  /// Of its SQL and header.
  Digest id;
  /// Those that see any input row, by start.
  std::vector<IntervalRecord> intervals;
  /// For each timed input, one for each of its parts.
  std::vector<std::vector<Reach>> reaches;
  /// For each part of the version, the intervals that have rows in it.
  std::vector<Intervals> holdings;

  auto fields(this auto& self) { return std::tie(self.id, self.intervals, self.reaches, self.holdings); }
};

}  // namespace headrace::store
