#include "refresh/terms.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "engine/quote.hpp"
#include "refresh/touched_keys.hpp"

// One use at a time goes from its earlier rows to its present ones, and each such step gives its own terms. That is
// exact with several changes at once, self-joins too.
namespace headrace::refresh {
namespace {

using incremental::Dependence;

class Steps {
 public:
  Steps(Feed& feed, const incremental::Flow& flow) : feed_(feed), flow_(flow), scans_(feed.all_before(flow)) {}

  /// The change of these lookups must reach no row.
  void pass(const std::vector<Use>& lookups) {
    if (feed_.reaches(scans_, flow_, lookups))
      throw FullWork{fmt("the change of {} reaches earlier rows, and not by a key", feed_.name(lookups[0]))};
    for (const Use use : lookups) move_on(use);
  }

  void step_linear(Use use) {
    const auto add = [&](const std::vector<engine::Part>& parts, std::vector<Scans>& to, double& share) {
      if (parts.empty()) return;
      Scans& scans = to.emplace_back(feed_.alone(scans_, flow_.at(use)));
      scans[use] = feed_.scan(use, parts);
      narrow_tied(scans, use);
      share += share_of(use, engine::Version{.parts = parts}.rows());
    };
    add(feed_.change(use).added, terms.added, terms.added_share);
    add(feed_.change(use).removed, terms.removed, terms.removed_share);
    move_on(use);
  }

  /// The rows with the changed keys go out as they were, and come in as they are.
  void step_tied(const Dependence& dependence) {
    const Use use = dependence.use;
    const incremental::Tie& tie = *dependence.tie;
    const TouchedKeys keys(feed_, fmt("SELECT {} FROM ({})", engine::quote_name(tie.column), feed_.scan_change(use)));
    Scans scans = feed_.alone(scans_, flow_.at(tie.to));
    scans[tie.to] = keys.rows_with(scans[tie.to], tie.to_column);
    const double share = share_of(tie.to, feed_.count(scans[tie.to]));
    if (share > kMostTiedShare) throw FullWork{fmt("the change of {} reaches too many earlier rows", feed_.name(use))};
    move_on(use);
    if (share > 0) {
      for (const Dependence& other : flow_.uses) {
        if (other.use != tie.to && other.tie && other.tie->to == tie.to && other.tie->to_column == tie.to_column)
          scans[other.use] = keys.rows_with(scans[other.use], other.tie->column);
      }
      terms.removed.push_back(scans);
      terms.removed_share += share;
    }
    if (share == 0 && tie.to != use) return;
    scans[use] = keys.rows_with(scans_[use], tie.column);
    terms.added.push_back(std::move(scans));
    terms.added_share += share;
  }

  Terms terms;

 private:
  /// Those rows are read three times.
  static constexpr double kMostTiedShare = 1. / 3;

  void move_on(Use use) { scans_[use] = feed_.scan(feed_.now(use)); }

  /// Of a large use that is tied to `target`, only the rows with the keys that `target` is fed can matter.
  void narrow_tied(Scans& scans, Use target) {
    std::map<std::string, TouchedKeys> keys;
    for (const Dependence& other : flow_.uses) {
      if (!other.tie || other.tie->to != target ||
          feed_.now(other.use).rows() < feed_.build.execution.request.sizes.prepared)
        continue;
      const std::string& column = other.tie->to_column;
      const std::string values = fmt("SELECT {} FROM ({})", engine::quote_name(column), scans[target]);
      scans[other.use] =
          keys.try_emplace(column, feed_, values).first->second.rows_with(scans[other.use], other.tie->column);
    }
  }

  double share_of(Use use, std::int64_t rows) {
    std::int64_t all = 0;
    for (const Use one : std::ranges::contains(flow_.drivers, use) ? flow_.drivers : std::vector{use})
      all += std::max(feed_.now(one).rows(), feed_.before(one).rows());
    return static_cast<double>(rows) / static_cast<double>(std::max<std::int64_t>(all, 1));
  }

  Feed& feed_;
  const incremental::Flow& flow_;
  Scans scans_;
};

}  // namespace

Terms terms_of(Feed& feed, const incremental::Flow& flow, Effort effort) {
  std::vector<Use> linear;
  std::vector<Use> tied;
  std::vector<Use> lookups;
  std::vector<Use> streams;
  for (const Dependence& dependence : flow.uses) {
    if (!feed.changed(dependence.use)) continue;
    const bool drives = std::ranges::contains(flow.drivers, dependence.use);
    if (flow.open_choices > 0 && !(drives && dependence.tie))
      throw FullWork{fmt("{} changed, and its windows may not break their ties as before", feed.name(dependence.use))};
    drives ? feed.narrow_driver(dependence.use, effort) : feed.narrow_lookup(dependence.use, flow);
    if (feed.change(dependence.use).empty()) continue;
    (dependence.linear ? linear : dependence.tie ? tied : lookups).push_back(dependence.use);
    if (drives || dependence.linear) streams.push_back(dependence.use);
  }
  feed.require_small_change(streams);

  Steps steps(feed, flow);
  steps.pass(lookups);
  for (const Use use : tied) steps.step_tied(flow.at(use));
  // A tied use is read whole by any step but that of its target. While the target is old, new rows often find no
  // partner in it, and DuckDB stops there.
  std::ranges::stable_partition(linear, [&](Use use) {
    return std::ranges::none_of(flow.uses, [&](const Dependence& other) { return other.tie && other.tie->to == use; });
  });
  for (const Use use : linear) steps.step_linear(use);

  if (!steps.terms.removed.empty() && flow.open_choices > 0)
    throw FullWork{"earlier partitions changed, and its windows may not break their ties as before"};
  if (!steps.terms.removed.empty() && !flow.repeatable)
    throw FullWork{"rows were removed, and an ASOF JOIN may not match them as it did before"};
  return std::move(steps.terms);
}

std::vector<std::string> on_each(const std::vector<Scans>& terms, const std::string& sql) {
  std::vector<std::string> queries;
  queries.reserve(terms.size());
  for (const Scans& scans : terms) queries.push_back(fmt("FROM ({})", incremental::with_uses(scans, sql)));
  return queries;
}

}  // namespace headrace::refresh
