#pragma once

#include "refresh/draft.hpp"

// Versions on their way into the store.
namespace headrace::refresh {

/// Hands the version, with the draft's parts in it, to the store.
VersionId keep(Draft& draft, const engine::Version& version);

/// Takes a part of `current` in place of each new one with the same rows, so that nothing is stored twice and readers
/// see no change there. Under ORDER BY, only the same bytes prove the same order.
void share_equal_parts(engine::Version& version, const engine::Version& current, bool ordered);

}  // namespace headrace::refresh
