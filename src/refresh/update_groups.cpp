#include "base/fmt.hpp"
#include "base/text.hpp"
#include "refresh/groups_sql.hpp"
#include "refresh/rules.hpp"
#include "refresh/touched_keys.hpp"
#include "store/objects.hpp"

// Each grouping's state is a table of its own. A change of its rows is merged into that where every aggregate allows;
// otherwise the groups that the changed rows belong to are computed again.
namespace headrace::refresh {
namespace {

using engine::Version;
using incremental::Grouping;
using incremental::GroupsPlan;
using incremental::with_uses;

/// Ways of feeding a flow, such that its rows now are its earlier rows, with those of `added` and without those of
/// `removed`.
struct Terms {
  std::vector<Scans> added;
  std::vector<Scans> removed;
};

/// One use at a time goes from its earlier rows to its present ones. That is exact with several changes at once,
/// self-joins too, since each step is linear.
Terms terms_of(Feed& feed, const incremental::Flow& flow) {
  std::vector<Use> linear;
  std::vector<Use> lookups;
  for (const incremental::Dependence& dependence : flow.uses) {
    if (feed.changed(dependence.use)) (dependence.linear ? linear : lookups).push_back(dependence.use);
  }
  feed.require_small_change(linear);
  Scans scans = feed.all_before(flow);
  if (feed.reaches(scans, flow, lookups))
    throw FullWork{fmt("the change of {} reaches earlier rows through an outer join", feed.name(lookups[0]))};
  for (const Use use : lookups) scans[use] = feed.scan(feed.now(use));

  Terms terms;
  for (const Use use : linear) {
    const auto add_term = [&](const std::vector<engine::Part>& parts, std::vector<Scans>& to) {
      if (!parts.empty()) to.emplace_back(feed.alone(scans, flow.at(use)))[use] = feed.scan(use, parts);
    };
    add_term(feed.change(use).added, terms.added);
    add_term(feed.change(use).removed, terms.removed);
    scans[use] = feed.scan(feed.now(use));
  }
  if (!flow.repeatable && !terms.removed.empty())
    throw FullWork{"rows were removed, and an ASOF JOIN may not match them as it did before"};
  return terms;
}

std::vector<std::string> on_each(const std::vector<Scans>& terms, const std::string& sql) {
  std::vector<std::string> queries;
  queries.reserve(terms.size());
  for (const Scans& scans : terms) queries.push_back(fmt("FROM ({})", with_uses(scans, sql)));
  return queries;
}

std::string recompute_touched(Feed& feed, const Grouping& grouping, const Version& state, Terms terms) {
  if (grouping.keys.empty()) throw FullWork{"it has one group, and an aggregate that must see all of its rows"};
  terms.added.append_range(terms.removed);
  const TouchedKeys touched(feed, join(on_each(terms.added, keys_sql(grouping)), " UNION ALL "));
  std::vector<std::string> keys = names_of(state.schema);
  keys.resize(grouping.keys.size());
  const std::string untouched = touched.outside(feed.scan(state), keys);
  const auto spared_rows =
      std::stoll(feed.ask(fmt("SELECT coalesce(sum(headrace_rows), 0)::VARCHAR FROM ({})", untouched)).value());
  if (spared_rows == 0) throw FullWork{"every group is touched, and an aggregate must see all rows of its group"};

  const std::string fresh = with_uses(feed.all_now(), state_sql(grouping, touched.roughly(grouping.keys)));
  return fmt("{} UNION ALL {}", untouched, touched.among(fresh, keys));
}

Version update_state(Feed& feed, const Grouping& grouping, const VersionId& id) {
  store::Store& store = feed.build.execution.store;
  const auto state = store::find_version(store.catalog, id);
  if (!state || !store.parts.intact(*state)) throw FullWork{"its groups are no longer kept"};
  Terms terms = terms_of(feed, grouping.flow);
  if (terms.added.empty() && terms.removed.empty()) return *state;

  std::string sql;
  if (can_merge(grouping, state->schema, !terms.removed.empty())) {
    std::vector<std::string> added = on_each(terms.added, state_sql(grouping));
    added.insert(added.begin(), feed.scan(*state));
    sql = merge_sql(grouping, state->schema, added, on_each(terms.removed, state_sql(grouping)));
  } else {
    sql = recompute_touched(feed, grouping, *state, std::move(terms));
  }
  Version next = feed.build.draft.write({.sql = sql}).version;
  if (next.schema != state->schema) throw FullWork{"its groups would change their types"};
  return next;
}

Update finish(const Feed& feed, const GroupsPlan& plan, std::vector<Version> states) {
  std::vector<std::string> tables;
  tables.reserve(states.size());
  for (std::size_t g = 0; g < states.size(); ++g) {
    tables.push_back(fmt("{} AS NOT MATERIALIZED ({})", incremental::groups_table(g),
                         groups_sql(plan.groupings[g], states[g].schema, feed.scan(states[g]))));
  }
  engine::Written written = feed.write_model(feed.all_now(), fmt("WITH {} FROM ({})", join(tables), plan.top));
  return {.version = std::move(written.version), .states = std::move(states), .held = std::move(written.held)};
}

}  // namespace

Update build_by(Feed& feed, const GroupsPlan& plan) {
  std::vector<Version> states;
  states.reserve(plan.groupings.size());
  for (const Grouping& grouping : plan.groupings)
    states.push_back(feed.build.draft.write({.sql = with_uses(feed.all_now(), state_sql(grouping))}).version);
  return finish(feed, plan, std::move(states));
}

Update update_by(Feed& feed, const GroupsPlan& plan) {
  const store::Memo& memo = feed.memo();
  std::vector<Version> states;
  states.reserve(plan.groupings.size());
  for (std::size_t g = 0; g < plan.groupings.size(); ++g)
    states.push_back(update_state(feed, plan.groupings[g], memo.states.at(g)));
  return finish(feed, plan, std::move(states));
}

}  // namespace headrace::refresh
