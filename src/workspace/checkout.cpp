#include "workspace/checkout.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "store/objects.hpp"

namespace headrace::workspace {
namespace {

/// Relative, so that a project can move together with its workspace.
std::string folder_of(const Workspace& workspace) {
  return workspace.root().lexically_relative(workspace.layout().workspace);
}

/// What `files` lack of the newest release.
project::Moved missing_from(Workspace& workspace, const Checkout& checkout, const project::Files& files,
                            project::Favour favour = project::Favour::Neither) {
  return move_onto(changes_between(files_of(workspace, checkout.base), files_of(workspace, checkout.newest)), files,
                   {"release " + checkout.newest->number.text(), "the working files"}, favour);
}

}  // namespace

Checkout checkout_of(Workspace& workspace) {
  Checkout checkout;
  store::Store* store = workspace.find_store();
  if (store == nullptr) return checkout;
  store->database->transact(store::Access::Read, [&] {
    const auto known = checked_out(store->catalog, folder_of(workspace));
    checkout.newest = newest_release(store->catalog);
    if (known) checkout.base = load_release(store->catalog, *known);
    for (store::Release& release : releases_after(store->catalog, known.value_or(store::ReleaseNumber()))) {
      if (!release.patch.empty()) {
        checkout.patches.insert(checkout.patches.begin(), release.patch);
      } else if (!known) {
        // A folder that is new to the workspace is taken for a copy of the one that published last.
        checkout.base = std::move(release);
        break;
      }
    }
  });
  return checkout;
}

project::Files files_of(Workspace& workspace, const std::optional<store::Release>& release) {
  return release ? load_files(workspace.store().catalog, release->files) : project::Files();
}

Workspace at_release(Workspace& workspace, const store::Release& release) {
  return workspace.with(files_of(workspace, release), release.pins);
}

bool has_patches(Workspace& workspace, const Checkout& checkout, const project::Files& files) {
  return checkout.patches.empty() || missing_from(workspace, checkout, files).empty();
}

void note_checkout(Workspace& workspace, store::ReleaseNumber number) {
  set_checked_out(workspace.store().catalog, folder_of(workspace), number);
}

Next next_to_run(Workspace& workspace) {
  const Checkout checkout = checkout_of(workspace);
  if (checkout.patches.empty()) return {workspace, checkout.newest};
  const project::Files files = workspace.files();
  if (has_patches(workspace, checkout, files)) return {workspace, checkout.newest};

  const std::string lack =
      fmt("the working files lack {} {}", checkout.patches.size() > 1 ? "patches" : "patch", join(checkout.patches));
  const project::Changes own = changes_between(files_of(workspace, checkout.base), files);
  if (!move_onto(own, files_of(workspace, checkout.newest), {}).empty()) {
    throw Error(Code::PatchConflict, lack +
                                         ", and have changes of their own; merge the two with `headrace pull`, or "
                                         "undo what was published with `headrace publish --force`");
  }
  return {at_release(workspace, *checkout.newest), checkout.newest, false,
          fmt("{}, so release {} stands in for them; `headrace pull` brings them up to date", lack,
              checkout.newest->number.text())};
}

Written pull(Workspace& workspace, project::Favour favour) {
  const Checkout checkout = checkout_of(workspace);
  if (!checkout.newest) throw Error(Code::UnknownRelease, "there is no release yet, and so nothing to pull");
  project::Moved moved = missing_from(workspace, checkout, workspace.files(), favour);
  require_no_conflicts(moved, "choose whose lines stay with `headrace pull --keep release` or `--keep files`");
  write_changes(workspace.root(), moved.changes);
  note_checkout(workspace, checkout.newest->number);
  return {std::move(moved.changes), "release " + checkout.newest->number.text()};
}

}  // namespace headrace::workspace
