#include "cli/running.hpp"

#include <unistd.h>

#include "cli/answers.hpp"
#include "cli/options.hpp"
#include "cli/progress_bar.hpp"
#include "workspace/alert.hpp"
#include "workspace/preview.hpp"

namespace headrace::cli {
namespace {

constexpr int kHeld = 3;
constexpr int kQuarantined = 4;

workspace::Report run_with_progress(workspace::Workspace& workspace, const refresh::Request& request,
                                    const workspace::Resources& resources) {
  ProgressBar bar;
  refresh::Listener listener{[&](const std::string& notice) {
    bar.wipe();
    print_notice(notice);
  }};
  if (is_terminal(STDERR_FILENO)) listener.on_progress = [&](const refresh::Progress& progress) { bar.show(progress); };
  const auto run = request.preview ? workspace::run_preview : workspace::run_refresh;
  return run(workspace, request, resources, cancel_on_signals(), listener);
}

}  // namespace

void print_report(const Call& call, const workspace::Report& report) {
  answer(call, report);
  std::vector<Problem> problems;
  for (const store::Outcome& outcome : report.run.outcomes) {
    if (outcome.problem) problems.push_back(*outcome.problem);
  }
  if (problems.empty() && report.run.problem) problems.push_back(*report.run.problem);
  print_problems(problems);
}

int run_and_report(const Call& call, workspace::Workspace& workspace, refresh::Request request,
                   const workspace::Resources& resources, const std::optional<std::string>& alert_file) {
  request.actor = user_name();
  workspace::Report report = run_with_progress(workspace, request, resources);
  const auto& problem = report.run.problem;
  if (problem && problem->code == Code::ConfirmationRequired && request.key.empty() && !call.json &&
      confirm(problem->message + ". Go on?")) {
    request.yes = true;
    report = run_with_progress(workspace, request, resources);
  }
  print_report(call, report);
  try {
    if (alert_file) workspace::write_alert(*alert_file, workspace.layout().project, report);
  } catch (...) {
    // The run stands, and its report has been printed.
    print_problems(current_problems());
    return kFailed;
  }
  if (report.run.state != store::State::Complete) return kFailed;
  return report.run.health == store::Health::Held ? kHeld
         : report.run.health == store::Health::Ok ? kDone
                                                  : kQuarantined;
}

}  // namespace headrace::cli
