#include "cli/options.hpp"
#include "cli/release_answers.hpp"
#include "workspace/patch_edits.hpp"

namespace headrace::cli {
namespace {

using workspace::PatchName;
using workspace::Workspace;

void add_patch(Call& call, PatchName& to) {
  to.actor = user_name();
  call.add("NAME", to.name, "The patch").required();
}

/// For the commands that take only a name.
template <workspace::PatchView (*Act)(Workspace&, const PatchName&), bool InFull = false>
int on_patch(Call& call) {
  PatchName which;
  add_patch(call, which);
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, ShownPatch{Act(workspace, which), InFull});
}

int save_command(Call& call) {
  PatchName which;
  workspace::Saving saving;
  add_patch(call, which);
  call.add("FILE", saving.paths, "Only these, as in models/orders.sql; the patch keeps its other changes");
  call.add("-m,--message", saving.description, "What the patch is for");
  call.flag("--revert", saving.revert, "Then take the saved changes out of the working files");
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, ShownPatch{save_patch(workspace, which, saving)});
}

int list_command(Call& call) {
  call.parse();
  Workspace workspace(call.folder);
  std::vector<ShownPatch> patches;
  for (workspace::PatchView& view : list_patches(workspace, user_name())) patches.push_back({std::move(view)});
  return answer(call, patches);
}

int apply_command(Call& call) {
  PatchName which;
  add_patch(call, which);
  call.parse();
  Workspace workspace(call.folder);
  return show(call, apply_patch(workspace, which));
}

int resolve_command(Call& call) {
  PatchName which;
  std::string path;
  std::string keep;
  std::optional<std::string> from;
  add_patch(call, which);
  call.add("FILE", path, "The file with the conflict, as in models/orders.sql").required();
  call.add("--keep", keep, "Whose lines stay where both changed the same ones").one_of({"patch", "release"});
  call.add("--from", from, "A file with the text as it should be").shown_as("PATH");
  call.parse();
  if (keep.empty() == !from) throw Error(Code::Usage, "give one of --keep patch, --keep release and --from PATH");
  Workspace workspace(call.folder);
  const auto text = from.transform([&](const std::string& name) { return fs::path(call.folder) / name; });
  return answer(call, ShownPatch{resolve_patch(workspace, which, path, favour_of(keep, "patch"), text)});
}

int publish_command(Call& call) {
  PatchName which;
  bool major = false;
  add_patch(call, which);
  add_major(call, major);
  call.parse();
  Workspace workspace(call.folder);
  return show(call, publish_patch(workspace, which, major));
}

int install_command(Call& call) {
  std::string file;
  PatchName which{.actor = user_name()};
  call.add("FILE", file, "What `headrace export bundle` wrote").required();
  call.add("--name", which.name, "The default is PROJECT-RELEASE");
  call.parse();
  return answer(call, ShownPatch{workspace::install_bundle(call.folder, fs::path(call.folder) / file, which)});
}

}  // namespace

std::vector<Command> patch_commands() {
  return {
      {"patch", "Work on named sets of changes", "patch save tax -m \"Add sales tax\"", nullptr},
      {"patch save", "Save what the working files have changed as a draft", "patch save tax --revert", save_command},
      {"patch list", "List the patches", "patch list", list_command},
      {"patch show", "Show a patch's changes and conflicts", "patch show tax", on_patch<workspace::show_patch, true>},
      {"patch apply", "Make a patch's changes in the working files", "patch apply tax", apply_command},
      {"patch propose", "Seal a draft, so that others can preview and publish it", "patch propose tax",
       on_patch<workspace::propose_patch>},
      {"patch resolve", "Settle the conflict in one file", "patch resolve tax models/orders.sql --keep patch",
       resolve_command},
      {"patch publish", "Validate a proposed patch and make it a release", "patch publish tax", publish_command},
      {"patch shelve", "Put a patch away, where only you see it", "patch shelve tax",
       on_patch<workspace::shelve_patch>},
      {"patch restore", "Make a shelved patch a draft again", "patch restore tax", on_patch<workspace::restore_patch>},
      {"patch install", "Make a draft from a bundle; local changes stay", "patch install shop-1.2.bundle",
       install_command},
  };
}

}  // namespace headrace::cli
