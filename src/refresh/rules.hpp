#pragma once

#include "refresh/compaction.hpp"
#include "refresh/feed.hpp"

// For each kind of plan: all the work, which leaves a memo, and the work for a change, which may throw `FullWork`.
namespace headrace::refresh {

Update build_by(Feed& feed, const incremental::RowsPlan& plan);
Update update_by(Feed& feed, const incremental::RowsPlan& plan);
/// Where whole slices are too much to compute again. It needs no memo, and leaves none.
Update update_single_rows(Feed& feed, const incremental::RowsPlan& plan);

Update build_by(Feed& feed, const incremental::GroupsPlan& plan);
Update update_by(Feed& feed, const incremental::GroupsPlan& plan);

Update build_by(Feed& feed, const incremental::PartitionsPlan& plan);
Update update_by(Feed& feed, const incremental::PartitionsPlan& plan);

}  // namespace headrace::refresh
