#pragma once

#include "cli/call.hpp"
#include "workspace/refresh.hpp"

// What all commands that start a run share.
namespace headrace::cli {

/// Prints the report, and its problems to standard error.
void print_report(const Call& call, const workspace::Report& report);

/// Runs the request as the process's user, with a progress bar, and asks where it needs a yes. Prints the report and
/// returns the exit code.
int run_and_report(const Call& call, workspace::Workspace& workspace, refresh::Request request,
                   const workspace::Resources& resources, const std::optional<std::string>& alert_file = {});

}  // namespace headrace::cli
