#include <map>
#include <set>

#include "checks/contract.hpp"
#include "refresh/column_cutoff.hpp"
#include "refresh/maintain.hpp"
#include "refresh/methods.hpp"
#include "refresh/past.hpp"
#include "refresh/planner.hpp"
#include "refresh/steps.hpp"
#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {
namespace {

using engine::Version;
using project::Method;

/// Below this many rows, planning and opening files cost more than the rows do.
constexpr std::int64_t kSmallRows = 50'000;

/// Takes a part of `current` in place of each new one with the same rows, so that nothing is stored twice and readers
/// see no change there. Under ORDER BY, only the same bytes prove the same order.
void share_equal_parts(Version& version, const Version& current, bool ordered) {
  if (version.schema != current.schema) return;
  const auto mark = [&](const engine::Part& part) {
    return std::pair(part.rows, ordered ? part.digest : part.row_sum.value());
  };
  std::set<std::string> shared;
  for (const engine::Part& part : version.parts) shared.insert(part.file);
  std::multimap<std::pair<std::int64_t, Digest>, const engine::Part*> spare;
  for (const engine::Part& part : current.parts) {
    if (shared.erase(part.file) == 0) spare.emplace(mark(part), &part);
  }
  for (engine::Part& part : version.parts) {
    const auto twin = shared.contains(part.file) ? spare.find(mark(part)) : spare.end();
    if (twin != spare.end()) part = *spare.extract(twin).mapped();
  }
}

Update update_by_method(const Build& build) {
  const Method method = build.node.header.method;
  if (method == Method::Interval) return update_intervals(build);
  if (method == Method::Merge) return update_merge(build);
  return method == Method::History ? update_history(build) : maintain(build);
}

class TableStep {
 public:
  TableStep(Execution& execution, NodeIndex index)
      : execution_(execution),
        catalog_(execution.store.catalog),
        index_(index),
        node_(execution.definition.nodes[index]),
        slot_(execution.slots[index]),
        method_(node_.header.method),
        before_(keeps_past(method_) ? slot_.past : slot_.before),
        entry_(execution.manifest.entries[index]),
        parts_(key_parts_of(node_, execution.capture())),
        key_(key_of(parts_)) {}

  void run() {
    if (before_ != nullptr && before_->version) {
      current_ = keeps_past(method_) ? load_past(execution_, index_) : std::move(slot_.version_before);
      current_is_intact_ = current_ && execution_.store.parts.intact(*current_);
      entry_.seconds = before_->seconds;
      entry_.full_seconds = before_->full_seconds;
      entry_.grows = before_->grows;
    }
    if (keeps_past(method_)) add_past_to_key();
    const bool is_backfill = backfills(execution_, index_);
    const Match match = find_match();
    auto previous = match != Match::Current || is_backfill ? find_previous() : std::nullopt;
    Step step = plan_step({parts_, match, previous ? &previous->parts : nullptr, execution_.request.everything,
                           [this](const std::string& identity) { return news_of(identity); }});
    if (is_backfill) step = {Move::Compute, step.move == Move::Reuse ? "backfill" : "backfill; " + step.reason};
    if (keeps_past(method_) && is_reset(execution_.request, entry_)) step = {Move::Compute, "its past was reset"};
    // An interval model also depends on time columns that its SQL may not name.
    const bool may_cut_off = step.move == Move::TryShortcuts && current_is_intact_ && method_ != Method::Interval;
    if (step.move == Move::Reuse) {
      reuse(match == Match::Current ? *std::move(current_) : *std::move(earlier_), step.reason);
    } else if (may_cut_off && uses_only_unchanged_columns(execution_, index_, previous->parts, *current_)) {
      record({parts_, current_->id(), previous->run, previous->reason, previous->memo});
      reuse(*std::move(current_), "only columns that it does not use changed");
    } else {
      compute(step, previous ? &*previous : nullptr);
    }
    entry_.key = key_;
    check_contract();
  }

 private:
  /// How the current version came about.
  [[nodiscard]] std::optional<store::Result> find_previous() const {
    auto result = current_ ? store::find_result(catalog_, before_->key.value()) : std::nullopt;
    // A twin or a failed run may have answered the key with other parts, and the memo is about those.
    if (result && result->version != before_->version) result->memo = {};
    return result;
  }

  /// The batch that was just applied keeps the key that it had then.
  void add_past_to_key() {
    entry_.past = {method_, node_.header.keying.key};
    const auto last = find_previous();
    if (last && differences(last->parts, parts_).empty() && !execution_.request.everything) {
      parts_ = last->parts;
    } else {
      parts_.push_back(past_part(method_, current_, execution_.run.id));
    }
    key_ = key_of(parts_);
  }

  Match find_match() {
    if (current_ && before_->key == key_) return current_is_intact_ ? Match::Current : Match::Damaged;
    const auto result = store::find_result(catalog_, key_);
    // What a twin found in this very run is passed over, or the report would depend on which of them came first.
    if (result && result->run != execution_.run.id) earlier_ = store::find_version(catalog_, result->version);
    return earlier_ && execution_.store.parts.intact(*earlier_) ? Match::Earlier : Match::None;
  }

  [[nodiscard]] std::string news_of(const std::string& identity) const {
    for (const NodeIndex input : node_.inputs) {
      const store::Entry& entry = execution_.manifest.entries[input];
      const auto& outcome = execution_.slots[input].outcome;
      if (is_landed(entry.kind) && outcome && entry.identity() == identity) return outcome->reason;
    }
    return "";
  }

  void reuse(Version version, const std::string& reason) {
    execution_.settle(index_, std::move(version));
    if (!reason.empty()) slot_.outcome = {.action = store::Action::Reused, .reason = reason};
  }

  void compute(const Step& step, const store::Result* previous) {
    const Stopwatch stopwatch;
    store::Outcome& outcome = slot_.outcome.emplace(store::Outcome{.reason = step.reason});
    Draft draft(execution_, index_);
    const Version* current = current_is_intact_ ? &*current_ : nullptr;
    Build build{execution_, index_,  node_,    compile::query_of(execution_.definition, node_, execution_.schema_of()),
                parts_,     current, previous, current != nullptr && step.move == Move::TryShortcuts,
                draft};
    build.query.small = is_small();
    Update update = update_by_method(build);

    outcome.action = update.action;
    outcome.intervals = update.intervals;
    if (!update.remark.empty()) outcome.reason += "; " + update.remark;
    outcome.notes = std::move(update.notes);
    if (current_) outcome.notes.append_range(schema_changes(current_->schema, update.version.schema));
    if (current != nullptr) {
      if (current->content() == update.version.content()) outcome.notes.emplace_back("same rows as before");
      share_equal_parts(update.version, *current, build.query.ordered);
    }
    for (const Version& state : update.states) update.memo.states.push_back(keep(draft, state));
    record({parts_, keep(draft, update.version), execution_.run.id, outcome.reason, std::move(update.memo)});
    execution_.settle(index_, std::move(update.version));
    execution_.offer_rows(index_, std::move(update.held));
    entry_.seconds = stopwatch.seconds();
    if (update.action == store::Action::Computed) entry_.full_seconds = entry_.seconds;
    entry_.grows = update.grows;
  }

  [[nodiscard]] bool is_small() const {
    std::int64_t input_rows = 0;
    for (const NodeIndex input : node_.inputs) input_rows += execution_.manifest.entries[input].rows;
    return input_rows <= kSmallRows && (!current_ || current_->rows() <= kSmallRows) &&
           !execution_.definition.anywhere_in(node_, &sql::Facts::generates_rows);
  }

  /// Hands the version, with the draft's parts in it, to the store.
  VersionId keep(Draft& draft, const Version& version) {
    execution_.journal.add(draft.keep(version),
                           [version](const store::Catalog& catalog) { store::put_version(catalog, version); });
    return version.id();
  }

  void record(store::Result result) {
    execution_.journal.add({}, [key = key_, result = std::move(result),
                                yields = execution_.run.preview.has_value()](const store::Catalog& catalog) {
      // A refresh may have answered the key meanwhile, and the next one goes on from that answer.
      if (!yields || !store::find_result(catalog, key)) store::put_result(catalog, key, result);
    });
  }

  void check_contract() {
    const std::vector<project::ColumnRule>& rules = node_.header.columns;
    entry_.contract = checks::digest_of(rules);
    for (const project::Check& check : node_.header.contract.checks) entry_.contract += digest_of(check.name);
    const store::Entry* before = slot_.before;
    if (rules.empty() ||
        (before != nullptr && before->version == entry_.version && before->contract == entry_.contract))
      return;
    engine::Connection connection(execution_.engine);
    checks::check_columns(connection, rules, slot_.version->schema);
    checks::check_rows(connection, node_.header.contract, scan_sql(*slot_.version, execution_.store.parts.folder()));
  }

  Execution& execution_;
  const store::Catalog& catalog_;
  NodeIndex index_;
  const project::Node& node_;
  Slot& slot_;
  Method method_;
  /// What it goes on from, or null.
  const store::Entry* before_;
  store::Entry& entry_;
  store::KeyParts parts_;
  RunKey key_;
  /// Its version in the run before.
  std::optional<Version> current_;
  bool current_is_intact_ = false;
  /// Another version that answers the key.
  std::optional<Version> earlier_;
};

}  // namespace

void refresh_table(Execution& execution, NodeIndex index) {
  TableStep(execution, index).run();
}

}  // namespace headrace::refresh
