#include <algorithm>

#include "checks/contract.hpp"
#include "engine/part_writer.hpp"
#include "refresh/column_cutoff.hpp"
#include "refresh/planner.hpp"
#include "refresh/steps.hpp"
#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {
namespace {

using engine::Version;

/// Below this many rows, planning and opening files cost more than the rows do.
constexpr std::int64_t kSmallRows = 50'000;

class TableStep {
 public:
  TableStep(Execution& execution, NodeIndex index)
      : execution_(execution),
        catalog_(execution.store.catalog),
        index_(index),
        node_(execution.definition.nodes[index]),
        slot_(execution.slots[index]),
        entry_(execution.manifest.entries[index]),
        parts_(key_parts_of(node_, execution.capture())),
        key_(key_of(parts_)) {}

  void run() {
    const store::Entry* before = slot_.before;
    if (before != nullptr && before->version) {
      current_ = store::find_version(catalog_, *before->version);
      current_is_intact_ = current_ && execution_.store.parts.intact(*current_);
      entry_.seconds = before->seconds;
    }
    const Match match = find_match();
    const auto previous =
        match == Match::None && current_ ? store::find_result(catalog_, before->key.value()) : std::nullopt;
    const Step step = plan_step({parts_, match, previous ? &previous->parts : nullptr, execution_.request.everything,
                                 [this](const std::string& identity) { return news_of(identity); }});
    if (step.move == Move::Reuse) {
      reuse(match == Match::Current ? *std::move(current_) : *std::move(earlier_), step.reason);
    } else if (step.move == Move::TryColumnCutoff && current_is_intact_ &&
               uses_only_unchanged_columns(execution_, index_, previous->parts, *current_)) {
      record({parts_, current_->id(), previous->run, previous->reason}, nullptr);
      reuse(*std::move(current_), "only columns that it does not use changed");
    } else {
      compute(step.reason);
    }
    entry_.key = key_;
    check_contract();
  }

 private:
  Match find_match() {
    if (current_ && slot_.before->key == key_) return current_is_intact_ ? Match::Current : Match::Damaged;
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

  void compute(const std::string& reason) {
    const Stopwatch stopwatch;
    store::Outcome& outcome = slot_.outcome.emplace(store::Outcome{.reason = reason});
    engine::Query query = compile::query_of(execution_.definition, node_, execution_.schema_of());
    query.small = is_small();
    engine::Written written = write(query);
    const engine::Part& part = written.version.parts.front();
    if (current_) outcome.notes = schema_changes(current_->schema, written.version.schema);

    const bool same_rows = current_is_intact_ && current_->content() == written.version.content();
    // Under ORDER BY, only the same bytes prove the same order.
    const bool is_redundant = same_rows && (!query.ordered || current_->parts.front().digest == part.digest);
    if (same_rows) outcome.notes.emplace_back("same rows as before");
    if (is_redundant) {
      execution_.store.parts.discard(part);
      written.version = *std::move(current_);
    } else {
      execution_.store.parts.adopt(part);
    }
    record({parts_, written.version.id(), execution_.run.id, reason}, is_redundant ? nullptr : &written.version);
    execution_.settle(index_, std::move(written.version));
    execution_.offer_rows(index_, std::move(written.held));
    entry_.seconds = stopwatch.seconds();
  }

  [[nodiscard]] bool is_small() const {
    std::int64_t input_rows = 0;
    for (const NodeIndex input : node_.inputs) input_rows += execution_.manifest.entries[input].rows;
    return input_rows <= kSmallRows && (!current_ || current_->rows() <= kSmallRows) &&
           !execution_.definition.anywhere_in(node_, &sql::Facts::generates_rows);
  }

  engine::Written write(const engine::Query& query) {
    const auto attempt = [&] {
      execution_.stop.check();
      engine::Connection connection(execution_.engine);
      execution_.scope.supply_reads_of(connection, index_);
      return write_part(connection, query, execution_.store.parts.new_path(execution_.run.id));
    };
    try {
      const std::shared_lock beside_others(execution_.memory);
      return attempt();
    } catch (const Error& error) {
      if (error.code() != Code::OutOfMemory) throw;
    }
    const std::unique_lock alone(execution_.memory);
    return attempt();
  }

  /// `fresh` is the result's version, if the catalog does not have it yet.
  void record(store::Result result, const Version* fresh) {
    const Version version = fresh != nullptr ? *fresh : Version();
    execution_.journal.add(version.parts,
                           [key = key_, result = std::move(result), version](const store::Catalog& catalog) {
                             if (!version.parts.empty()) store::put_version(catalog, version);
                             store::put_result(catalog, key, result);
                           });
  }

  void check_contract() {
    const std::vector<project::ColumnRule>& rules = node_.header.columns;
    entry_.contract = checks::digest_of(rules);
    const store::Entry* before = slot_.before;
    if (rules.empty() ||
        (before != nullptr && before->version == entry_.version && before->contract == entry_.contract))
      return;
    engine::Connection connection(execution_.engine);
    checks::check_columns(connection, rules, slot_.version->schema);
    checks::check_rows(connection, rules, scan_sql(*slot_.version, execution_.store.parts.folder()));
  }

  Execution& execution_;
  const store::Catalog& catalog_;
  NodeIndex index_;
  const project::Node& node_;
  Slot& slot_;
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
