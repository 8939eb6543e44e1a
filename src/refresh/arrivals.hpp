#pragma once

#include <future>
#include <map>
#include <thread>
#include <vector>

#include "refresh/source_plan.hpp"

namespace headrace::refresh {

/// Carries out a plan for sources. Those that are fetched mostly wait, so they have threads of their own.
class Arrivals {
 public:
  /// With `replayed`, nothing lands but seeds, and each source is what it was at that time.
  Arrivals(const project::Definition& definition, const project::NodeSet& wanted, Dock dock, const Resync& resync = {},
           std::optional<Timestamp> replayed = {});

  /// Whether `start` will fetch anything.
  [[nodiscard]] bool fetches() const;
  void start();

  /// Lands a source or seed, or waits for that. Once for each, from any thread.
  Arrival take(project::NodeIndex index);

  /// The actions, and what became of those that were taken. Not while any is being taken.
  [[nodiscard]] std::vector<store::Reading> readings() const;

  /// Waits for the fetches that are under way. They end early if the dock's site is cancelled.
  void finish();

  /// A `ResyncRequired`, if a snapshot was kept and no source could move.
  [[nodiscard]] std::optional<Problem> standstill() const;

 private:
  const project::Definition& definition_;
  Dock dock_;
  std::optional<Timestamp> replayed_;
  SourcePlan plan_;
  std::map<project::NodeIndex, std::future<Arrival>> fetched_;
  /// Last, so that it is joined before the rest goes.
  std::jthread fetcher_;
};

}  // namespace headrace::refresh
