#include "cli/commands.hpp"

#include <algorithm>

#include "cli/answers.hpp"
#include "cli/call.hpp"

namespace headrace::cli {

// Each is defined in a file of its name.
std::vector<Command> project_commands();
std::vector<Command> test_commands();
std::vector<Command> refresh_commands();
std::vector<Command> source_commands();
std::vector<Command> query_commands();
std::vector<Command> run_commands();
std::vector<Command> review_commands();
std::vector<Command> release_commands();
std::vector<Command> patch_commands();
std::vector<Command> interval_commands();
std::vector<Command> settings_commands();
std::vector<Command> upkeep_commands();
std::vector<Command> store_commands();

namespace {

/// In the order of the help.
constexpr std::array kAreas{
    project_commands,   //
    test_commands,      //
    refresh_commands,   //
    source_commands,    //
    query_commands,     //
    run_commands,       //
    review_commands,    //
    release_commands,   //
    patch_commands,     //
    interval_commands,  //
    settings_commands,  //
    upkeep_commands,    //
    store_commands,     //
};

int exit_code_for(Refuses refuses, const Problem& problem) {
  if (problem.code == Code::ConfirmationRequired) return kFailed;
  if (problem.code == Code::PatchConflict) return kFailed;
  if (problem.code == Code::Usage || problem.code == Code::NoProject || problem.file == project::kConfigFile)
    return kWrongUsage;
  const bool workspace_is_at_fault = std::ranges::contains(
      std::array{Code::Internal, Code::Storage, Code::Damaged, Code::WorkspaceTooNew, Code::OutOfMemory,
                 Code::RunExpired, Code::Cancelled, Code::Busy, Code::UnknownPatch, Code::PatchState, Code::Withdrawn},
      problem.code);
  return refuses == Refuses::WorkingFiles && !workspace_is_at_fault ? kWrongUsage : kFailed;
}

}  // namespace

int run(int count, const char* const* words) {
  std::vector<Command> commands;
  for (const auto area : kAreas) commands.append_range(area());
  Call call(std::span(words, count));
  Refuses refuses = Refuses::Requests;
  try {
    const Command& command = call.choose(commands);
    refuses = command.refuses;
    return command.run(call);
  } catch (const Answered&) {
    return kDone;
  } catch (...) {
    const std::vector<Problem> problems = current_problems();
    print_problems(problems);
    if (call.json) std::fputs(as_json(problems).c_str(), stdout);
    return exit_code_for(refuses, problems.front());
  }
}

}  // namespace headrace::cli
