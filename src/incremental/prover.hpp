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
  const InputOf& input_of;
  /// Only the inputs that grow have any weight.
  bool only_growth;

  [[nodiscard]] Input input(Use use) const { return input_of(query.uses.at(use)); }
  [[nodiscard]] std::int64_t weight(const std::vector<Use>& uses) const;
};

/// What keeps a query node from handling each row of its FROM clause by itself, as in "a LIMIT"; empty if nothing does.
/// `with_windows` lets windows and DISTINCT ON pass.
std::string mixes_rows(const FlatQuery& query, const Tree& select, bool with_windows = false);

/// What a flow does at windows: it ends there, or goes on if they keep the values of an input's column apart.
enum class Windows : std::uint8_t { Stop, Partition };

/// The flow through the FROM and WHERE clauses of `select`, and `around` them. Throws `Unproven` if no input with any
/// weight drives it.
Flow flow_of(const Prover& prover, const Tree& select, const Tree& around, Windows windows = Windows::Stop);

/// Throws `Unproven` if `tree`, which is computed again for each change, might not give the same rows each time.
void require_settled(const FlatQuery& query, const Tree& tree);

RowsPlan prove_rows(const Prover& prover);
/// Nothing if the query has no grouping.
std::optional<GroupsPlan> prove_groups(const Prover& prover);
PartitionsPlan prove_partitions(const Prover& prover);

}  // namespace headrace::incremental
