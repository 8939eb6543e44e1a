#pragma once

#include <map>
#include <mutex>

#include "engine/change.hpp"
#include "refresh/draft.hpp"

namespace headrace::refresh {

/// Which parts are worth reading to find the rows that really differ.
enum class Effort : std::uint8_t {
  /// Those whose deletion lists changed.
  Lists,
  /// Also large ones that seem much like those that they replace.
  Likely,
  All,
};

/// The changes of a run's tables, narrowed from parts to rows. Each is worked out once for all readers, and the parts
/// that hold its rows last as long as the run. Thread-safe.
class RowChanges {
 public:
  explicit RowChanges(Execution& execution) : execution_(execution), draft_(execution) {}

  /// The change from `before` to the table of `input` now, which has the same schema, with fewer rows that are on both
  /// of its sides. Its parts are to be read as those of a mixed version.
  engine::Change narrowed(NodeIndex input, const engine::Version& before, Effort effort);

  /// `before` and the table of `input` now, without the rows that they plainly share.
  std::pair<engine::Version, engine::Version> unshared(NodeIndex input, const engine::Version& before);

 private:
  /// The change in two shares, each narrowed at most once.
  struct Known {
    std::mutex mutex;
    std::optional<engine::Change> thinned;
    engine::Change replaced;
    Effort effort = Effort::Lists;
  };

  engine::Change take_thinned(const engine::Version& table, engine::Change& change);
  /// Returns whether no more effort could narrow it further.
  bool compare(const engine::Version& table, engine::Change& change, Effort effort);

  Execution& execution_;
  Draft draft_;
  std::mutex mutex_;
  std::map<std::pair<NodeIndex, VersionId>, Known> known_;
};

}  // namespace headrace::refresh
