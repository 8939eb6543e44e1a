#pragma once

#include <string>
#include <vector>

#include "project/settings.hpp"
#include "read/answer.hpp"
#include "workspace/workspace.hpp"

namespace headrace::workspace {

struct CallRequest {
  /// A query model.
  std::string name;
  project::Row params;
  /// As in `read::open_run`.
  std::string run;
  /// Whose settings it sees.
  project::Viewer viewer;
  read::Format format = read::Format::Table;
};

/// Runs a query model as that run has it, and says what it read.
read::Origin call_model(Workspace& workspace, const CallRequest& request, const read::Output& output);

}  // namespace headrace::workspace
