#include "refresh/approval.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "refresh/memo_names.hpp"
#include "refresh/steps.hpp"
#include "refresh/update.hpp"

namespace headrace::refresh {

using store::Aspect;

bool needs_approval(const project::Definition& definition, const project::Node& model,
                    const std::vector<Difference>& found) {
  const project::Timing& timing = model.header.timing;
  const auto starts_an_epoch = [](const Difference& difference) { return is_code(difference.part().aspect); };
  const auto is_read_by_time = [&](const Difference& difference) {
    const store::KeyPart& part = difference.part();
    return part.aspect == Aspect::Input && std::ranges::any_of(timing.inputs, [&](const project::TimedInput& input) {
             return lower(definition.nodes[input.node].name) == lower(part.name);
           });
  };
  return timing.needs_approval && model.header.method == project::Method::Interval &&
         std::ranges::none_of(found, starts_an_epoch) && !std::ranges::all_of(found, is_read_by_time);
}

std::string waiting_reason(const project::Node& model, const std::string& cause) {
  return fmt("{}; its restatement waits for `headrace approve {}`", cause, model.name);
}

bool hold_for_approval(Execution& execution, NodeIndex index, const std::vector<Difference>& found,
                       const std::string& cause) {
  const project::Node& model = execution.definition.nodes[index];
  const Request& request = execution.request;
  if (!needs_approval(execution.definition, model, found) || !execution.run.is_refresh() || request.everything ||
      std::ranges::contains(request.approved, model.name))
    return false;
  if (backfills(execution, index))
    throw Error(Code::Usage, waiting_reason(model, explain(found)) + ", which comes first");
  Slot& slot = execution.slots[index];
  slot.kept = slot.before;
  execution.manifest.entries[index].standing = store::Standing::Carried;
  carry(execution, index);
  slot.outcome = {.action = store::Action::Carried, .reason = waiting_reason(model, cause)};
  return true;
}

}  // namespace headrace::refresh
