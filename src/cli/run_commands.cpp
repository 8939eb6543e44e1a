#include <limits>

#include "cli/answers.hpp"
#include "cli/options.hpp"
#include "cli/running.hpp"
#include "workspace/control.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

int status_command(Call& call) {
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, status(workspace));
}

int runs_command(Call& call) {
  constexpr int kAll = std::numeric_limits<int>::max();
  int limit = call.json ? kAll : 20;
  call.add("--limit", limit, "The default is 20, or all with --json").between(1, kAll);
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, list_runs(workspace, limit));
}

int show_command(Call& call) {
  std::string run;
  add_run(call, run);
  call.parse();
  Workspace workspace(call.folder);
  print_report(call, show(workspace, run));
  return kDone;
}

int why_command(Call& call) {
  std::string model;
  std::string run;
  add_table_of_run(call, model, run);
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, why(workspace, model, run));
}

int cancel_command(Call& call) {
  std::string run;
  add_run(call, run);
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, cancel(workspace, run));
}

int pin_command(Call& call) {
  std::string run;
  std::vector<std::string> models;
  add_run(call, run);
  call.add("MODEL", models, "Freeze only these, in the refreshes to come");
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, pin(workspace, run, models));
}

int unpin_command(Call& call) {
  std::vector<std::string> models;
  call.add("MODEL", models, "Lift only these pins");
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, unpin(workspace, models));
}

}  // namespace

std::vector<Command> run_commands() {
  return {
      {"status", "Show what is live, and how stale it is", "status --json", status_command},
      {"runs", "List the runs that are kept, newest first", "runs --limit 5", runs_command},
      {"show", "Show the report of one run", "show live", show_command},
      {"why", "Say why a model ran, or did not", "why orders", why_command},
      {"cancel", "Stop a pending or running run", "cancel 3fa85f64", cancel_command},
      {"pin", "Keep readers on a run, or freeze some models at it", "pin 3fa85f64 orders", pin_command},
      {"unpin", "Lift every pin, or those on some models", "unpin", unpin_command},
  };
}

}  // namespace headrace::cli
