#pragma once

#include <functional>
#include <optional>
#include <string>

#include "incremental/flat_query.hpp"

// The search for a plan. Each rule has a file, which says when the rule is exact.
namespace headrace::incremental {

struct Prover {
  engine::Connection& connection;
  const FlatQuery& query;
  const std::function<Input(project::NodeIndex)>& input_of;

  [[nodiscard]] Input input(Use use) const { return input_of(query.uses.at(use)); }
  [[nodiscard]] std::int64_t weight(const std::vector<Use>& uses) const;
};

/// What keeps a query node from handling each row of its FROM clause by itself, as in "a LIMIT"; empty if nothing does.
/// `with_windows` lets windows and DISTINCT ON pass.
std::string mixes_rows(const FlatQuery& query, const Tree& select, bool with_windows = false);

/// The flow through a FROM clause, and `around` it. Uses outside the clause are neither linear nor probed. Throws
/// `Unproven` if no growing input drives it.
Flow flow_of(const Prover& prover, const Tree& from, const Tree& around);

/// Throws `Unproven` if `tree`, which is computed again for each change, might not give the same rows each time.
void require_settled(const FlatQuery& query, const Tree& tree);

RowsPlan prove_rows(const Prover& prover);
/// Nothing if the query has no grouping.
std::optional<GroupsPlan> prove_groups(const Prover& prover);
PartitionsPlan prove_partitions(const Prover& prover);

}  // namespace headrace::incremental
