#include "refresh/standings.hpp"

#include <map>

#include "store/objects.hpp"
#include "store/runs.hpp"

namespace headrace::refresh {

using store::Standing;

Predecessors load_predecessors(const store::Catalog& catalog, const store::Pointer& pointer) {
  const auto manifest_of = [&](const RunId& id) {
    return load_manifest(catalog, find_run(catalog, id).value().manifest.value());
  };
  Predecessors predecessors;
  if (pointer.newest) predecessors.newest = manifest_of(*pointer.newest);
  std::map<RunId, store::Manifest> manifests;
  for (const auto& [model, run] : pointer.pinned_models) {
    if (!manifests.contains(run)) manifests[run] = manifest_of(run);
    predecessors.pinned.entries.push_back(manifests[run].at(model));
  }
  return predecessors;
}

void assign_standings(Execution& execution, const Predecessors& predecessors) {
  const project::Definition& definition = execution.definition;
  const auto before = execution.manifest.counterparts_in(predecessors.newest);
  const auto pinned = execution.manifest.counterparts_in(predecessors.pinned);
  const project::NodeSet excluded = select_nodes(definition, execution.request.selection.exclude);
  project::NodeSet needed = execution.request.selection.chosen(definition);
  // A replay takes nothing from the present.
  const bool may_keep = !execution.run.replay;

  for (auto i = static_cast<NodeIndex>(needed.size()); i-- > 0;) {
    Slot& slot = execution.slots[i];
    store::Entry& entry = execution.manifest.entries[i];
    slot.before = before[i];
    const bool can_be_carried = may_keep && before[i] != nullptr && before[i]->version;
    if (may_keep && pinned[i] != nullptr) {
      entry.standing = Standing::Pinned;
      slot.kept = pinned[i];
    } else if (!needed[i] || (excluded[i] && can_be_carried)) {
      entry.standing = Standing::Carried;
      slot.kept = can_be_carried ? before[i] : nullptr;
    } else {
      for (const NodeIndex read : entry.reads) needed[read] = true;
    }
  }
}

}  // namespace headrace::refresh
