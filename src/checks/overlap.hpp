#pragma once

#include <vector>

#include "checks/subject.hpp"

namespace headrace::checks {

/// Divides the subject's parts into groups, such that rows with equal values in all of `columns` lie in the same one.
/// It adds to `audits`, of which there is one for each part, the bounds that it had to find.
std::vector<Positions> overlapping_parts(const Subject& subject, const engine::Schema& columns,
                                         std::vector<store::PartAudit>& audits);

}  // namespace headrace::checks
