#include "cli/commands.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "cli/answers.hpp"
#include "cli/arguments.hpp"
#include "cli/progress_bar.hpp"
#include "cli/prompt.hpp"
#include "cli/terminal.hpp"
#include "workspace/control.hpp"
#include "workspace/query.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

constexpr int kDone = 0;
constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

template <class Answer>
int answer(const Arguments& arguments, const Answer& value) {
  if constexpr (requires { value.notices; }) std::ranges::for_each(value.notices, print_notice);
  print(arguments.json ? as_json(value) : as_text(value));
  return kDone;
}

int answer_report(const Arguments& arguments, const workspace::Report& report) {
  answer(arguments, report);
  std::vector<Problem> problems;
  for (const store::Outcome& outcome : report.run.outcomes) {
    if (outcome.problem) problems.push_back(*outcome.problem);
  }
  if (problems.empty() && report.run.problem) problems.push_back(*report.run.problem);
  print_problems(problems);
  return kDone;
}

int answer_diagram(const Arguments& arguments, const workspace::Diagram& diagram) {
  if (arguments.json || arguments.format.empty() || arguments.format == "text") return answer(arguments, diagram);
  std::ranges::for_each(diagram.notices, print_notice);
  print(arguments.format == "dot" ? as_dot(diagram) : as_mermaid(diagram));
  return kDone;
}

std::string user_name() {
  const passwd* user = ::getpwuid(::getuid());
  return user != nullptr ? user->pw_name : std::to_string(::getuid());
}

workspace::Report refresh_with_progress(Workspace& workspace, const Arguments& arguments,
                                        const refresh::Request& request) {
  ProgressBar bar;
  refresh::Listener listener{[&](const std::string& notice) {
    bar.wipe();
    print_notice(notice);
  }};
  if (is_terminal(STDERR_FILENO)) listener.on_progress = [&](const refresh::Progress& progress) { bar.show(progress); };
  return run_refresh(workspace, request, arguments.resources, cancel_on_signals(), listener);
}

int refresh_command(Workspace& workspace, const Arguments& arguments) {
  refresh::Request request = arguments.request;
  request.actor = user_name();
  if (arguments.as_of) request.as_of = parse_time(*arguments.as_of, workspace.config().timezone);
  if (arguments.command == "backfill") {
    const std::string& zone = workspace.config().timezone;
    request.backfill = {*arguments.subject, parse_time(arguments.from, zone), parse_time(arguments.to, zone)};
    request.selection.select = {*arguments.subject + '+'};
  }
  workspace::Report report = refresh_with_progress(workspace, arguments, request);
  const auto& problem = report.run.problem;
  if (problem && problem->code == Code::ConfirmationRequired && request.key.empty() && !arguments.json &&
      confirm(problem->message + ". Go on?")) {
    request.yes = true;
    report = refresh_with_progress(workspace, arguments, request);
  }
  answer_report(arguments, report);
  return report.run.state == store::State::Complete ? kDone : kFailed;
}

int query_command(Workspace& workspace, const Arguments& arguments) {
  using read::Format;
  const std::string& name = arguments.format;
  const Format format = name == "csv"                                        ? Format::Csv
                        : name == "parquet"                                  ? Format::Parquet
                        : name == "json" || (name.empty() && arguments.json) ? Format::Json
                                                                             : Format::Table;
  if (format == Format::Parquet && (!arguments.subject || ::isatty(STDOUT_FILENO) == 1)) {
    throw Error(Code::Usage, "Parquet is binary; give one query, and send the output to a file with >");
  }
  const auto reader = open_reader(workspace, arguments.run);
  arguments.subject ? print_answer(*reader, *arguments.subject, format) : run_prompt(*reader, format);
  return kDone;
}

int dispatch(const Arguments& arguments) {
  const std::string& command = arguments.command;
  const refresh::Request& request = arguments.request;
  if (command == "init")
    return answer(arguments, workspace::init(fs::path(arguments.folder) / arguments.subject.value_or(".")));

  Workspace workspace(arguments.folder);
  if (command == "refresh" || command == "backfill") return refresh_command(workspace, arguments);
  if (command == "query") return query_command(workspace, arguments);
  if (command == "status") return answer(arguments, status(workspace));
  if (command == "runs") {
    return answer(
        arguments,
        list_runs(workspace, arguments.limit.value_or(arguments.json ? std::numeric_limits<std::size_t>::max() : 20)));
  }
  if (command == "show") return answer_report(arguments, show(workspace, arguments.run));
  if (command == "why") return answer(arguments, why(workspace, *arguments.subject, arguments.run));
  if (command == "parts") return answer(arguments, stored_table(workspace, *arguments.subject, arguments.run));
  if (command == "intervals") return answer(arguments, intervals_of(workspace, *arguments.subject));
  if (command == "graph") return answer_diagram(arguments, graph(workspace, request.selection));
  if (command == "lineage") return answer_diagram(arguments, lineage(workspace, *arguments.subject));
  if (command == "check") return answer(arguments, check(workspace, request.selection, request.vars));
  if (command == "cancel") return answer(arguments, cancel(workspace, arguments.run));
  if (command == "pin") return answer(arguments, pin(workspace, arguments.run, arguments.models));
  if (command == "unpin") return answer(arguments, unpin(workspace, arguments.models));
  if (command == "gc") {
    return answer(arguments,
                  Collected{collect_garbage(workspace, arguments.dry_run, cancel_on_signals(), {print_notice}),
                            arguments.dry_run});
  }
  const workspace::Verification verification = verify(workspace);
  answer(arguments, verification);
  return verification.damage.empty() ? kDone : kFailed;
}

int exit_code_for(const Arguments& arguments, const Problem& problem) {
  if (problem.code == Code::Usage || problem.code == Code::NoProject || problem.file == project::kConfigFile)
    return kWrongUsage;
  // These commands throw only for the working files or their arguments, unless the workspace is at fault.
  const bool reads_working_files = std::ranges::contains(
      std::array{"backfill", "check", "graph", "intervals", "lineage", "refresh"}, arguments.command);
  const bool is_elsewhere =
      std::ranges::contains(std::array{Code::Internal, Code::Storage, Code::Damaged, Code::WorkspaceTooNew,
                                       Code::OutOfMemory, Code::RunExpired, Code::Cancelled},
                            problem.code);
  return reads_working_files && !is_elsewhere ? kWrongUsage : kFailed;
}

}  // namespace

int run(int count, const char* const* words) {
  Arguments arguments;
  try {
    return parse_arguments(count, words, arguments) ? dispatch(arguments) : kDone;
  } catch (...) {
    const std::vector<Problem> problems = current_problems();
    print_problems(problems);
    if (arguments.json || arguments.format == "json") std::fputs(as_json(problems).c_str(), stdout);
    return exit_code_for(arguments, problems.front());
  }
}

}  // namespace headrace::cli
