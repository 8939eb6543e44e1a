#pragma once

#include <optional>
#include <string>
#include <vector>

#include "remote/intent.hpp"

// How sources that are not local files land. Several may at once, on different threads. New parts are named for `run`,
// and are adopted but not synced. A failure names the source, and leaves no new part.
namespace headrace::remote {

struct Fetched {
  /// Its version may be that of the last landing, with only the cursor moved.
  store::Landing landing;
  std::int64_t bytes = 0;
  std::vector<std::string> notes;
};

/// Does what `intent` says. Nothing if `last` stands as it is, and then the engine has not been opened.
std::optional<Fetched> fetch(const project::Source& source, const store::Landing* last, const sources::Site& site,
                             const RunId& run, const Intent& intent, Timestamp now);

/// Adds the rows of a file to a source that takes pushes. Throws `SourceChanged` unless its bytes have that `digest`.
Fetched push(const project::Source& source, const store::Landing* last, const sources::Site& site, const RunId& run,
             const fs::path& file, const Digest& digest);

/// Whether the landing has pushed rows, which nothing can fetch again.
bool has_pushed_rows(const store::Landing* landing);

/// The columns that a refresh would give, where they can be known without fetching rows.
std::optional<engine::Schema> columns_of(const project::Source& source, const store::Landing* last,
                                         const sources::Site& site, Timestamp now);

}  // namespace headrace::remote
