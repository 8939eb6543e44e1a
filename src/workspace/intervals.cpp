#include "workspace/intervals.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "read/snapshot.hpp"
#include "refresh/request_check.hpp"
#include "store/interval_work.hpp"
#include "store/pointer.hpp"
#include "store/results.hpp"

namespace headrace::workspace {
namespace {

store::Epoch epoch_in(store::Store& store, const RunId& run, const std::string& model) {
  const read::Snapshot snapshot = read::open_run(store, run.text);
  const store::Entry* entry = snapshot.manifest.find(model);
  const auto result = entry != nullptr && entry->key ? find_result(store.catalog, *entry->key) : std::nullopt;
  return result ? result->memo.epoch : store::Epoch();
}

/// The records of `epoch`, in place of any for the same intervals.
void overlay(std::vector<EpochStatus>& epochs, const store::Epoch& epoch, bool live, bool whole) {
  if (epoch.id == Digest()) return;
  auto known = std::ranges::find(epochs, epoch.id, &EpochStatus::id);
  if (known == epochs.end()) known = epochs.insert(known, {epoch.id, live});
  std::map<store::Interval, store::IntervalRecord> records;
  for (const store::IntervalRecord& record : epoch.intervals) records.emplace(record.start, record);
  if (!whole) {
    for (const store::IntervalRecord& record : known->intervals) records.emplace(record.start, record);
  }
  known->intervals.assign_range(std::views::values(records));
}

}  // namespace

IntervalStatus intervals_of(Workspace& workspace, std::string_view model) {
  engine::Engine engine(workspace.engine_options());
  const project::Definition definition = workspace.load(engine);
  IntervalStatus status{refresh::interval_model(definition, model).name, definition.config.timezone};
  store::Store* store = workspace.find_store();
  if (store == nullptr) return status;
  const store::Pointer pointer = load_pointer(store->catalog);
  if (pointer.live()) overlay(status.epochs, epoch_in(*store, *pointer.live(), status.name), true, true);
  if (pointer.newest && pointer.pinned)
    overlay(status.epochs, epoch_in(*store, *pointer.newest, status.name), false, true);
  overlay(status.epochs, load_interval_work(store->catalog, lower(status.name)), false, false);
  return status;
}

}  // namespace headrace::workspace
