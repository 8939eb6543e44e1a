#pragma once

#include "refresh/feed.hpp"

namespace headrace::refresh {

/// Ways of feeding a flow, such that its rows now are its earlier rows, with those of `added` and without those of
/// `removed`. A row may be on both sides.
struct Terms {
  std::vector<Scans> added;
  std::vector<Scans> removed;
  /// About how many rows each side has, as a share of the flow's.
  double added_share = 0;
  double removed_share = 0;
};

/// `effort` is spent on any change of a driver. Throws `FullWork` if there are no such terms, or they are too large.
Terms terms_of(Feed& feed, const incremental::Flow& flow, Effort effort);

/// `sql` on each of the terms.
std::vector<std::string> on_each(const std::vector<Scans>& terms, const std::string& sql);

}  // namespace headrace::refresh
