#pragma once

#include <string>
#include <vector>

#include "checks/tally.hpp"

// Writes apart the rows that broke a check and those that did not. A part is written again only if other rows of it
// are concerned than the last time, and one without any is not touched.
namespace headrace::checks {

/// The rows that break any of `broken`, with the names of those that they break as their last column. `audits` has one
/// for each part, and keeps what was written.
engine::Version flag_rows(const Subject& subject, const std::vector<Count*>& broken,
                          std::vector<store::PartAudit>& audits);

/// The rows that break none of `quarantining`.
engine::Version pass_rows(const Subject& subject, const std::vector<Count*>& quarantining,
                          std::vector<store::PartAudit>& audits);

/// The rows of a query, each as evidence against that one check.
std::string flagged_sql(const std::string& query, const std::string& check);
/// Their columns.
engine::Schema flagged_schema(engine::Schema schema);

}  // namespace headrace::checks
