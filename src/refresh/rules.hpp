#pragma once

#include "refresh/feed.hpp"

// For each kind of plan: all the work, which leaves a memo, and the work for a change, which may throw `FullWork`.
namespace headrace::refresh {

Update build_by(Feed& feed, const incremental::RowsPlan& plan);
Update update_by(Feed& feed, const incremental::RowsPlan& plan);

Update build_by(Feed& feed, const incremental::GroupsPlan& plan);
Update update_by(Feed& feed, const incremental::GroupsPlan& plan);

Update build_by(Feed& feed, const incremental::PartitionsPlan& plan);
Update update_by(Feed& feed, const incremental::PartitionsPlan& plan);

/// Parts below this many rows cost more to open than to read.
inline constexpr std::int64_t kFullPartRows = 250'000;
/// When a table has more small parts than this, they are compacted.
inline constexpr std::size_t kMostSmallParts = 16;

}  // namespace headrace::refresh
