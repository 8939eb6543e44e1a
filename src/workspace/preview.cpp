#include "workspace/preview.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "refresh/perform.hpp"
#include "store/runs.hpp"
#include "store/withdrawals.hpp"
#include "workspace/patch_edits.hpp"
#include "workspace/run_start.hpp"

namespace headrace::workspace {

Report run_preview(Workspace& workspace, const refresh::Request& request, const Resources& resources,
                   const Cancellation& cancellation, const refresh::Listener& listener) {
  store::Preview preview = request.preview.value();
  if (!preview.name.empty()) check_name(preview.name);
  preview.name = lower(preview.name);
  check_resources(resources);
  if (workspace.config().problems.empty()) workspace.create_store();
  const bool is_patch = !preview.patch.empty();
  Frozen frozen(is_patch ? at_patch(workspace, {preview.patch, request.actor}) : workspace, false, request, resources,
                listener);
  preview.sampled &= frozen.definition.config.sample;
  for (const std::string& notice : frozen.definition.notices) listener.notice(notice);
  if (const Checkout checkout = checkout_of(workspace);
      !is_patch && !has_patches(workspace, checkout, *frozen.definition.files)) {
    listener.notice(
        fmt("the working files lack what was published as {}; `headrace pull` brings it in", join(checkout.patches)));
  }

  store::Store& store = workspace.store();
  load_withdrawals(store.catalog).require_runnable();
  const store::Lease building = store.leases.hold_parts();
  store::Run run{.state = store::State::Running, .started_at = workspace.now()};
  run.as_of = next_as_of(store.catalog, run.started_at);
  describe(run, request);
  run.preview = preview;
  const store::Lease alive = add_run(store.catalog, store.leases, run);

  const auto is_cancelled = [&] { return cancellation.requested() || is_cancel_requested(store.catalog, run.id); };
  const auto name_it = [&](store::Run& complete, const store::Manifest&) {
    if (!preview.name.empty()) name_run(store.catalog, preview.name, complete);
  };
  const store::Manifest manifest = refresh::perform(
      {frozen.definition, request, store, frozen.engine, building, is_cancelled, listener, name_it}, run);
  return report_of(store.catalog, std::move(run), manifest);
}

}  // namespace headrace::workspace
