#include "cli/options.hpp"
#include "cli/release_answers.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

int publish_command(Call& call) {
  workspace::Publication publication{user_name()};
  bool force = false;
  add_major(call, publication.major);
  call.flag("--force", force, "Publish even if that undoes a patch which the working files lack");
  call.parse();
  Workspace workspace(call.folder);
  return show(call, publish(workspace, publication, force));
}

int releases_command(Call& call) {
  call.parse();
  Workspace workspace(call.folder);
  return show(call, list_releases(workspace));
}

int pull_command(Call& call) {
  std::string keep;
  call.add("--keep", keep, "Whose lines stay where both changed the same ones").one_of({"release", "files"});
  call.parse();
  Workspace workspace(call.folder);
  return show(call, pull(workspace, favour_of(keep, "release")));
}

int export_bundle_command(Call& call) {
  std::string file;
  std::string release;
  call.add("FILE", file, "The default is PROJECT-RELEASE.bundle in the project's folder");
  call.add("--release", release, "The default is the newest").shown_as("NUMBER");
  call.parse();
  Workspace workspace(call.folder);
  return show(call, export_bundle(workspace, release, file.empty() ? "" : fs::path(call.folder) / file));
}

}  // namespace

std::vector<Command> release_commands() {
  return {
      {"publish", "Validate the working files and make them a release; starts no run", "publish --major",
       publish_command, Refuses::WorkingFiles},
      {"releases", "List the releases, newest first", "releases", releases_command},
      {"pull", "Bring published patches into the working files", "pull", pull_command},
      {"export", "Write something out for use elsewhere", "export bundle shop.bundle", nullptr},
      {"export bundle", "Write a release, with no data, for another workspace to install", "export bundle shop.bundle",
       export_bundle_command},
  };
}

}  // namespace headrace::cli
