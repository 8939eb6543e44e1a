#include "refresh/approval.hpp"

#include <algorithm>
#include <set>
#include <string_view>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "refresh/memo_names.hpp"
#include "refresh/steps.hpp"
#include "refresh/update.hpp"
#include "store/name_changes.hpp"
#include "store/objects.hpp"
#include "store/runs.hpp"

namespace headrace::refresh {
namespace {

using store::Aspect;

constexpr std::string_view kWaits = "its restatement waits for";

bool a_refresh_had(const store::Catalog& catalog, const RunKey& key) {
  std::set<Digest> seen;
  bool found = false;
  each_kept_run(catalog, [&](const store::Run& run) {
    if (!run.is_refresh() || !run.manifest || !seen.insert(*run.manifest).second) return true;
    found = std::ranges::any_of(as_named_now(catalog, load_manifest(catalog, *run.manifest)).entries,
                                [&](const store::Entry& entry) { return entry.key == key; });
    return !found;
  });
  return found;
}

}  // namespace

bool needs_approval(const project::Definition& definition, const project::Node& model,
                    const std::vector<Difference>& found) {
  const project::Timing& timing = model.header.timing;
  const auto is_read_by_time = [&](const Difference& difference) {
    const store::KeyPart& part = difference.part();
    return part.aspect == Aspect::Input && std::ranges::any_of(timing.inputs, [&](const project::TimedInput& input) {
             return lower(definition.nodes[input.node].name) == lower(part.name);
           });
  };
  return timing.needs_approval && model.header.method == project::Method::Interval &&
         std::ranges::none_of(found, starts_an_epoch, &Difference::part) &&
         !std::ranges::all_of(found, is_read_by_time);
}

std::string waiting_reason(const project::Node& model, const std::string& cause) {
  return fmt("{}; {} `headrace approve {}`", cause, kWaits, model.name);
}

bool is_waiting(const store::Outcome& outcome) {
  return outcome.action == store::Action::Carried && outcome.reason.contains(kWaits);
}

std::optional<std::string> unapproved_change(const Execution& execution, NodeIndex index, const Precedent& precedent,
                                             const store::KeyParts& before) {
  const project::Node& model = execution.definition.nodes[index];
  const Request& request = execution.request;
  if (!model.header.timing.needs_approval || !precedent.current_is_intact || !execution.run.is_refresh() ||
      request.everything || std::ranges::contains(request.approved, model.name))
    return std::nullopt;
  const std::vector<Difference> found = differences(before, precedent.parts);
  if (!needs_approval(execution.definition, model, found) ||
      (precedent.match == Match::Earlier && a_refresh_had(execution.store.catalog, precedent.key)))
    return std::nullopt;
  return explain(found);
}

void hold_for_approval(Execution& execution, NodeIndex index, const std::string& cause) {
  const std::string reason = waiting_reason(execution.definition.nodes[index], cause);
  if (backfills(execution, index)) throw Error(Code::Usage, reason + ", which comes first");
  Slot& slot = execution.slots[index];
  slot.kept = slot.before;
  execution.manifest.entries[index].standing = store::Standing::Carried;
  carry(execution, index);
  slot.outcome = {.action = store::Action::Carried, .reason = reason};
}

}  // namespace headrace::refresh
