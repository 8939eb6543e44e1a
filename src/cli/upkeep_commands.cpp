#include "cli/upkeep_output.hpp"
// After the answers that `answer` must find.
#include "cli/answers.hpp"
#include "workspace/backup.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

int answer_each(const Call& call, const workspace::Withdrawn& withdrawn) {
  answer(call, withdrawn);
  return withdrawn.ok() ? kDone : kFailed;
}

template <auto Act>
int tables_command(Call& call) {
  std::vector<std::string> names;
  call.add("TABLE", names, "Without any, the whole project");
  call.parse();
  Workspace workspace(call.folder);
  return answer_each(call, Act(workspace, names));
}

template <bool On>
int switch_command(Call& call) {
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, switch_runs(workspace, On));
}

int archive_command(Call& call) {
  std::vector<std::string> names;
  std::string confirmation;
  call.add("TABLE", names, "Demoted tables").required();
  call.add("--confirm", confirmation, "Say this word, since it cannot be undone")
      .shown_as(workspace::kArchiveConfirmation);
  call.parse();
  Workspace workspace(call.folder);
  return answer_each(call, archive(workspace, names, confirmation));
}

int rename_command(Call& call) {
  std::string from;
  std::string to;
  call.add("OLD", from, "A model").required();
  call.add("NEW", to, "Letters, digits and '_'").required();
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, rename_model(workspace, from, to));
}

int backup_command(Call& call) {
  std::string folder;
  call.add("DIR", folder, "A new or empty folder").required();
  call.parse();
  Workspace workspace(call.folder);
  const store::Copy copy = back_up(workspace, fs::path(call.folder) / folder, cancel_on_signals());
  answer(call, copy);
  return copy.damaged.empty() ? kDone : kFailed;
}

int restore_command(Call& call) {
  std::string folder;
  std::string project;
  call.add("DIR", folder, "A backup").required();
  call.add("--project", project, "Whose files an empty folder gets, if the backup holds several").shown_as("NAME");
  call.parse();
  return answer(call, workspace::restore(call.folder, fs::path(call.folder) / folder, project, cancel_on_signals()));
}

}  // namespace

std::vector<Command> upkeep_commands() {
  return {
      {"rename", "Rename a model and the references to it, and keep its history", "rename orders sales",
       rename_command},
      {"demote", "Withdraw the project, or some tables, from readers", "demote orders",
       tables_command<workspace::demote>},
      {"promote", "Bring back what was demoted", "promote orders", tables_command<workspace::promote>},
      {"archive", "Hide demoted tables and free their names", "archive orders --confirm DELETE", archive_command},
      {"disable", "Switch the project's runs off, and leave it readable", "disable", switch_command<false>},
      {"enable", "Switch the project's runs on again", "enable", switch_command<true>},
      {"backup", "Copy the workspace, while work goes on", "backup ../backups/monday", backup_command},
      {"restore", "Make a backup this project's workspace", "restore ../backups/monday", restore_command},
  };
}

}  // namespace headrace::cli
