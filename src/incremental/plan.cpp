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
  const auto partitions = [](const Tree& node) {
    return is(node, "class", "WINDOW") || is(node, "type", "DISTINCT_MODIFIER");
  };
  if (any_node(prover.query.root, true, partitions) && is(prover.query.root, "type", "SELECT_NODE"))
    return prove_partitions(prover);
  throw Unproven{against->reason};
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
                                          const project::Node& model,
                                          const std::function<Input(project::NodeIndex)>& input_of) {
  try {
    const FlatQuery query(connection, definition, model);
    Rule rule = choose_rule({connection, query, input_of}, definition.anywhere_in(model, &sql::Facts::ordered));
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
    return !query.open_choice(query.root).empty() || has_asof_join(query.root);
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
