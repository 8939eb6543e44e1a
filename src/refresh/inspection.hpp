#pragma once

#include <vector>

#include "checks/audit.hpp"
#include "refresh/draft.hpp"

namespace headrace::refresh {

/// Runs some of a table's checks on the version that its slot has, going on from the `last` audit. `strays` are as in
/// null_times.hpp. All that it writes is in the draft.
checks::Findings inspect(Draft& draft, NodeIndex index, const std::vector<std::size_t>& positions, store::Audit last,
                         const std::vector<engine::Version>& strays = {});

}  // namespace headrace::refresh
