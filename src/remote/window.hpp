#pragma once

#include <optional>
#include <string>
#include <vector>

#include "remote/cursor.hpp"
#include "store/calendar.hpp"

namespace headrace::remote {

using store::Interval;

/// The partitions that one refresh of a windowed source asks for. A piece is named for the last partition that it may
/// have rows in, as `store::start_text` spells it, so that names sort as times do.
struct Window {
  /// `cursor` is null for a read from the start.
  Window(const project::Remote& remote, const Cursor* cursor, const std::string& timezone, Timestamp now);

  /// Places instants.
  store::Calendar calendar;
  /// Nothing for all of the past.
  std::optional<Interval> first;
  /// The one that `now` is in, and the first that the next refresh will ask for again.
  Interval current;
  Interval first_open;

  /// From `first` to `current`. Throws `LimitExceeded` for too many.
  [[nodiscard]] std::vector<Interval> partitions() const;
  [[nodiscard]] Timestamp start(Interval partition) const;
};

}  // namespace headrace::remote
