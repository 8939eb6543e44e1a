#pragma once

#include <cstddef>
#include <vector>

#include "refresh/update.hpp"

namespace headrace::refresh {

/// Parts below this many rows cost more to open than to read.
inline constexpr std::int64_t kFullPartRows = 250'000;
/// When a table has more small parts than this, they are compacted.
inline constexpr std::size_t kMostSmallParts = 16;

/// The positions of the parts, in groups that should each be one part. All stand alone until small ones pile up.
std::vector<std::vector<std::size_t>> compaction_groups(const std::vector<engine::Part>& parts);

/// `version`, with each such group written as one part, and then `rows`. Even if empty it has a part, which shows other
/// tools its columns.
engine::Version grown(const Build& build, const engine::Version& version, const engine::Version& rows);

}  // namespace headrace::refresh
