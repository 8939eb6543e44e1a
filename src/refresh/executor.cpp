#include "refresh/executor.hpp"

#include <algorithm>

#include "base/walk.hpp"
#include "refresh/progress_meter.hpp"
#include "refresh/sample.hpp"
#include "refresh/steps.hpp"

namespace headrace::refresh {
namespace {

using project::Kind;
using store::State;

/// Longer than any chain of models, so that every source is pinned as the run begins.
constexpr double kSourceCost = 1e9;

void run_step(Execution& execution, NodeIndex index) {
  const store::Entry& entry = execution.manifest.entries[index];
  // A view is published as it is written, selected or not, so it must bind wherever it has something to read.
  const auto is_built = [&](NodeIndex input) { return execution.slots[input].version.has_value(); };
  if ((entry.kind == Kind::View || entry.kind == Kind::Query) &&
      std::ranges::all_of(execution.definition.nodes[index].inputs, is_built))
    return refresh_view(execution, index);
  if (entry.standing != store::Standing::Fresh) return carry(execution, index);
  if (is_landed(entry.kind)) {
    refresh_source(execution, index);
    return sample_source(execution, index);
  }
  if (entry.kind == Kind::Table) return refresh_table(execution, index);
}

class Executor {
 public:
  explicit Executor(Execution& execution) : execution_(execution), meter_(execution) {}

  std::optional<Problem> run(const std::function<bool()>& is_cancelled, const Listener& listener) {
    std::vector<Task> tasks;
    for (NodeIndex i = 0; i < execution_.slots.size(); ++i) {
      const store::Entry& entry = execution_.manifest.entries[i];
      tasks.push_back({entry.reads, is_landed(entry.kind) ? kSourceCost : meter_.expected(i)});
    }
    walk(
        tasks, execution_.engine.threads(), [this](NodeIndex index) { return visit(index); },
        [&] { tick(is_cancelled, listener); });
    if (first_problem_) mark_unfinished();
    return first_problem_;
  }

 private:
  bool visit(NodeIndex index) {
    if (execution_.stop.requested()) return false;
    Slot& slot = execution_.slots[index];
    const Stopwatch stopwatch;
    meter_.start(index);
    try {
      run_step(execution_, index);
      slot.done = true;
    } catch (...) {
      fail(index, current_problems().front());
    }
    if (slot.outcome) slot.outcome->seconds = stopwatch.seconds();
    meter_.finish(index, slot.outcome && is_work(slot.outcome->action));
    execution_.finish_reading(index);
    return slot.done;
  }

  void fail(NodeIndex index, Problem problem) {
    std::optional<store::Outcome>& outcome = execution_.slots[index].outcome;
    if (problem.code == Code::Cancelled) return outcome.reset();
    if (!outcome) outcome.emplace();
    outcome->state = State::Failed;
    outcome->problem = compile::located(std::move(problem), execution_.definition.nodes[index]);
    give_up(*outcome->problem, execution_.request.keep_going);
  }

  void give_up(const Problem& problem, bool keep_going = false) {
    const std::scoped_lock lock(mutex_);
    if (!first_problem_) first_problem_ = problem;
    if (!keep_going) execution_.stop.request();
  }

  void tick(const std::function<bool()>& is_cancelled, const Listener& listener) {
    try {
      if (is_cancelled()) give_up({Code::Cancelled, "the run was cancelled"});
      // Again at each tick, since a statement that begins just after an interrupt misses it.
      if (execution_.stop.requested()) execution_.engine.interrupt();
      execution_.journal.save(store::Access::Write);
      if (listener.on_progress) listener.on_progress(meter_.read());
    } catch (...) {
      give_up(current_problems().front());
    }
  }

  void mark_unfinished() {
    for (NodeIndex i = 0; i < execution_.slots.size(); ++i) {
      Slot& slot = execution_.slots[i];
      const store::Entry& entry = execution_.manifest.entries[i];
      if (slot.done || slot.outcome || entry.kind != Kind::Table || entry.standing != store::Standing::Fresh) continue;
      slot.outcome = {.state = State::Cancelled, .reason = "the run stopped before it was done"};
    }
  }

  Execution& execution_;
  ProgressMeter meter_;
  std::mutex mutex_;
  std::optional<Problem> first_problem_;
};

}  // namespace

std::optional<Problem> execute(Execution& execution, const std::function<bool()>& is_cancelled,
                               const Listener& listener) {
  return Executor(execution).run(is_cancelled, listener);
}

}  // namespace headrace::refresh
