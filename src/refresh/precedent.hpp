#pragma once

#include <optional>

#include "refresh/execution.hpp"
#include "refresh/planner.hpp"

namespace headrace::refresh {

/// A table's key in this run, and all that is kept which bears on it.
struct Precedent {
  store::KeyParts parts;
  RunKey key;
  /// The entry that it goes on from, or null: that of the run before, or the one with its past.
  const store::Entry* before = nullptr;
  /// The version that was computed for that entry.
  std::optional<engine::Version> current;
  bool current_is_intact = false;
  Match match = Match::None;
  /// Under `Match::Earlier`.
  std::optional<engine::Version> earlier;
  store::Effort earlier_effort;

  /// How the current version came about.
  [[nodiscard]] std::optional<store::Result> previous(const store::Catalog& catalog) const;
};

/// It takes the slot's `version_before`.
Precedent find_precedent(Execution& execution, NodeIndex index);

}  // namespace headrace::refresh
