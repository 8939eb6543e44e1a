#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/digest.hpp"
#include "base/files.hpp"

namespace headrace::delta {

/// The files of a table's log that together give one version.
struct Segment {
  std::int64_t version = 0;
  /// The files of one checkpoint, or none.
  std::vector<fs::path> checkpoint;
  /// Those after it, in order.
  std::vector<fs::path> commits;
  /// Of the version's own commit, which tells it from the same version of a table that was made again.
  Digest digest;
};

/// Lists the log for `version`, or for the newest. Throws `SourceMissing` if there is no table or no such version,
/// `SourceMalformed` for a gap, and `SourceUnsupported` for a kind of checkpoint that cannot be read.
Segment find_segment(const fs::path& table, std::optional<std::int64_t> version);

}  // namespace headrace::delta
