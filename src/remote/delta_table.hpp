#pragma once

#include "delta/snapshot.hpp"
#include "remote/haul.hpp"

namespace headrace::remote {

/// What a Delta table's log says.
struct DeltaState {
  fs::path folder;
  delta::Segment segment;
  /// Nothing if the version is the one that has landed.
  std::optional<delta::Snapshot> snapshot;
};

/// `cursor` is null for a read from the start.
DeltaState look_at_delta(const project::Source& source, const sources::Site& site, const Cursor* cursor);

/// The table's files that none of the pieces came from.
std::vector<const delta::DataFile*> files_beyond(const delta::Snapshot& snapshot, const Pieces& pieces);

}  // namespace headrace::remote
