#include "cli/answers.hpp"
#include "cli/options.hpp"
#include "cli/running.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

int intervals_command(Call& call) {
  std::string model;
  call.add("MODEL", model, "An interval model").required();
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, intervals_of(workspace, model));
}

int backfill_command(Call& call) {
  refresh::Request request;
  workspace::Resources resources;
  std::string model;
  std::string from;
  std::string to;
  call.add("MODEL", model, "An interval model").required();
  call.add("--from", from, "The start of the range").shown_as("TIME").required();
  call.add("--to", to, "Its end, which is excluded; now at the latest").shown_as("TIME").required();
  add_vars(call, request.vars);
  add_resources(call, resources);
  call.parse();
  Workspace workspace(call.folder);
  const std::string& zone = workspace.config().timezone;
  request.backfill = {model, parse_time(from, zone), parse_time(to, zone)};
  request.selection.select = {model + '+'};
  return run_and_report(call, workspace, std::move(request), resources);
}

int approve_command(Call& call) {
  std::vector<std::string> models;
  workspace::Resources resources;
  call.add("MODEL", models, "The default is all that wait");
  add_resources(call, resources);
  call.parse();
  Workspace workspace(call.folder);
  return run_and_report(call, workspace, approval_of(workspace, models), resources);
}

}  // namespace

std::vector<Command> interval_commands() {
  return {
      {"intervals", "Show the state of each interval of a model", "intervals daily_totals", intervals_command,
       Refuses::WorkingFiles},
      {"backfill", "Compute a range of intervals again, and refresh their readers",
       "backfill daily_totals --from 2026-05-01 --to 2026-06-01", backfill_command, Refuses::WorkingFiles},
      {"approve", "Let a waiting restatement go ahead, in a refresh", "approve daily_totals", approve_command},
  };
}

}  // namespace headrace::cli
