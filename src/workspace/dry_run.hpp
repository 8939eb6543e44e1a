#pragma once

#include "refresh/execution.hpp"
#include "workspace/workspace.hpp"

namespace headrace::workspace {

/// All that a refresh's checks need, for running them on behalf of a reader. Nothing is recorded.
struct DryRun {
  /// `project` is loaded with the vars of `served`, whose clock it also takes.
  DryRun(store::Store& store, const Workspace& project, const store::Run& served);

  engine::Engine engine;
  project::Definition definition;
  refresh::Request request;
  store::Run run;
  refresh::Journal never_saved;
  store::Manifest manifest;
  refresh::Execution execution;
};

}  // namespace headrace::workspace
