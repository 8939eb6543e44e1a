#include "incremental/plan.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "incremental/prover.hpp"

namespace headrace::incremental {
namespace {

using Rule = decltype(Plan::rule);

/// Of the reasons against a plan, gives that of the rule which the query looks most like.
Rule choose_rule(const Prover& prover, bool ordered) {
  std::optional<Unproven> against;
  try {
    if (!ordered) return prove_rows(prover);
  } catch (const Unproven& unproven) {
    against = unproven;
  }
  if (auto plan = prove_groups(prover)) return *std::move(plan);
  if (ordered) throw Unproven{"it closes with an ORDER BY or reads a sorted view, and is not a grouping"};
  if (any_node(prover.query.root, true, is_partitioned) && is(prover.query.root, "type", "SELECT_NODE"))
    return prove_partitions(prover);
  throw Unproven{against->reason};
}

/// Whether the flow can follow a change of each use that grows.
bool follows_growth(const Prover& prover, const Flow& flow) {
  return std::ranges::all_of(flow.uses, [&](const Dependence& one) {
    return one.linear || !one.ties.empty() || !prover.input(one.use).grows;
  });
}

/// What grows drives the plan if it can. Else a large table may, if that does not leave the growth to full work.
Rule best_rule(engine::Connection& connection, const FlatQuery& query, const InputOf& input_of, bool ordered) {
  const Prover any{connection, query, input_of, false};
  if (std::ranges::none_of(query.uses, [&](auto input) { return input_of(input).grows; }))
    return choose_rule(any, ordered);
  try {
    return choose_rule({connection, query, input_of, true}, ordered);
  } catch (const Unproven& first) {
    try {
      Rule rule = choose_rule(any, ordered);
      const auto* rows = std::get_if<RowsPlan>(&rule);
      const auto* groups = std::get_if<GroupsPlan>(&rule);
      const auto follows = [&](const Grouping& grouping) { return follows_growth(any, grouping.flow); };
      if (rows != nullptr ? follows_growth(any, rows->flow)
                          : groups != nullptr && std::ranges::all_of(groups->groupings, follows))
        return rule;
    } catch (const Unproven&) {
      throw Unproven{first.reason};
    }
    throw;
  }
}

void add_flow(Hasher& hasher, const Flow& flow) {
  for (const Use driver : flow.drivers) hasher.add(driver);
}

Digest digest_of(const Rule& rule) {
  Hasher hasher;
  hasher.add(static_cast<std::int64_t>(rule.index()));
  if (const auto* rows = std::get_if<RowsPlan>(&rule)) add_flow(hasher.add(rows->sql), rows->flow);
  if (const auto* partitions = std::get_if<PartitionsPlan>(&rule)) hasher.add(partitions->sql);
  if (const auto* groups = std::get_if<GroupsPlan>(&rule)) {
    hasher.add(groups->top);
    for (const Grouping& grouping : groups->groupings) {
      hasher.add(grouping.from).add(grouping.where).add(join(grouping.keys));
      for (const Measure& measure : grouping.measures) hasher.add(measure.call);
    }
  }
  return hasher.finish();
}

}  // namespace

std::expected<Plan, std::string> plan_for(engine::Connection& connection, const project::Definition& definition,
                                          const project::Node& model, const InputOf& input_of) {
  try {
    const FlatQuery query(connection, definition, model);
    Rule rule = best_rule(connection, query, input_of, definition.anywhere_in(model, &sql::Facts::ordered));
    const Digest digest = digest_of(rule);
    return Plan{query.uses, std::move(rule), digest};
  } catch (const Unproven& unproven) {
    return std::unexpected(unproven.reason);
  }
}

bool leaves_answer_open(engine::Connection& connection, const project::Definition& definition,
                        const project::Node& model) {
  try {
    const FlatQuery query(connection, definition, model);
    return !query.open_choices(query.root).empty() || has_asof_join(query.root);
  } catch (const Unproven&) {
    return true;
  }
}

std::string with_uses(const std::vector<std::string>& scans, const std::string& sql) {
  std::vector<std::string> tables(scans.size());
  for (Use use = 0; use < std::ssize(scans); ++use)
    tables[use] = fmt("{} AS NOT MATERIALIZED ({})", table_for(use), scans[use]);
  return fmt("WITH {} FROM ({})", join(tables), sql);
}

}  // namespace headrace::incremental
