#pragma once

#include <string>
#include <vector>

#include "engine/version.hpp"
#include "incremental/plan.hpp"

// The SQL for a grouping's state: a row for each group, with its keys, its number of rows, and what each aggregate
// needs in order to take in more rows. `state` is the schema of that table.
namespace headrace::refresh {

/// The state of the rows that the grouping's uses are fed. `condition` narrows those rows.
std::string state_sql(const incremental::Grouping& grouping, const std::string& condition = "true");

/// The keys of those rows.
std::string keys_sql(const incremental::Grouping& grouping);

/// Whether states merge exactly, and also when some are taken away.
bool can_merge(const incremental::Grouping& grouping, const engine::Schema& state, bool with_removal);

/// The state of the rows behind `added`, without those behind `removed`. Each is a query for a state.
std::string merge_sql(const incremental::Grouping& grouping, const engine::Schema& state,
                      const std::vector<std::string>& added, const std::vector<std::string>& removed);

/// The groups as the top of the plan reads them, from a scan of their state.
std::string groups_sql(const incremental::Grouping& grouping, const engine::Schema& state, const std::string& scan);

}  // namespace headrace::refresh
