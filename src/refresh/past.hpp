#pragma once

#include <string>
#include <vector>

#include "refresh/execution.hpp"

// The rows of merge and history tables, which cannot be computed again. Only a confirmed reset lets go of them.
namespace headrace::refresh {

/// Sets each slot's `past`, from the `last` complete refresh. Throws unless all that the request resets has a past,
/// and the request agrees.
void assign_pasts(Execution& execution, const store::Manifest& last);

/// Makes dormant the pasts in `last` that the finished run does not go on from, and returns a notice for each new one.
std::vector<std::string> shelve_pasts(Execution& execution, const store::Manifest& last);

/// The version that the model's next batch applies to, if any. Throws if it is damaged, or is of the other kind.
std::optional<engine::Version> load_past(const Execution& execution, NodeIndex index);

bool is_reset(const Request& request, const store::Entry& entry);

}  // namespace headrace::refresh
