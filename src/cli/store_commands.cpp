#include "cli/answers.hpp"
#include "cli/options.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

int parts_command(Call& call) {
  std::string model;
  std::string run;
  add_table_of_run(call, model, run);
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, stored_table(workspace, model, run));
}

int verify_command(Call& call) {
  call.parse();
  Workspace workspace(call.folder);
  const workspace::Verification verification = verify(workspace);
  answer(call, verification);
  return verification.damage.empty() ? kDone : kFailed;
}

int gc_command(Call& call) {
  bool dry_run = false;
  call.flag("--dry-run", dry_run, "Only say what would go");
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, Collected{collect_garbage(workspace, dry_run, cancel_on_signals(), {print_notice}), dry_run});
}

}  // namespace

std::vector<Command> store_commands() {
  return {
      {"parts", "List the files of a table's version", "parts orders", parts_command},
      {"verify", "Read the store against its digests, and name any damage", "verify", verify_command},
      {"gc", "Remove the runs and files that retention does not keep", "gc --dry-run", gc_command},
  };
}

}  // namespace headrace::cli
