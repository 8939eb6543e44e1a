#include "cli/answers.hpp"
#include "cli/options.hpp"
#include "cli/running.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

int report(const Call& call, const workspace::Synced& synced) {
  answer(call, synced);
  print_problems(synced.problems());
  return synced.problems().empty() ? kDone : kFailed;
}

int sync_command(Call& call) {
  std::vector<std::string> names;
  bool yes = false;
  call.add("SOURCE", names, "Sources, or models whose sources to land; by default all");
  add_yes(call, yes);
  call.parse();
  Workspace workspace(call.folder);
  return report(call, sync(workspace, names, yes, cancel_on_signals(), {print_notice}));
}

int land_command(Call& call) {
  std::string name;
  std::string file;
  std::string key;
  call.add("SOURCE", name, "A source with push: true").required();
  call.add("FILE", file, "CSV, TSV, JSON or Parquet").required();
  call.add("--key", key, "A repeated key lands nothing; by default, a digest of the file");
  call.parse();
  Workspace workspace(call.folder);
  const fs::path path = (fs::path(call.folder) / file).lexically_normal();
  return report(call, push(workspace, name, path, key, cancel_on_signals(), {print_notice}));
}

int resync_command(Call& call) {
  refresh::Request request;
  workspace::Resources resources;
  call.add("SOURCE", request.resync.emplace(), "By default, all with a url, postgres or delta");
  add_yes(call, request.yes);
  add_vars(call, request.vars);
  add_resources(call, resources);
  call.parse();
  Workspace workspace(call.folder);
  try {
    return run_and_report(call, workspace, request, resources);
  } catch (const Error& error) {
    if (error.code() != Code::ConfirmationRequired || call.json || !confirm(error.problem().message + ". Go on?"))
      throw;
  }
  request.yes = true;
  return run_and_report(call, workspace, std::move(request), resources);
}

}  // namespace

std::vector<Command> source_commands() {
  return {
      {"sync", "Land what the sources offer, and run no model", "sync raw.orders", sync_command, Refuses::WorkingFiles},
      {"land", "Append a file's rows to a source that takes pushes", "land raw.clicks batch.csv --key batch-17",
       land_command},
      {"resync", "Read sources again from the start, and refresh", "resync raw.orders --yes", resync_command,
       Refuses::WorkingFiles},
  };
}

}  // namespace headrace::cli
