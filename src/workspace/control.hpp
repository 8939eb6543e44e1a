#pragma once

#include <string>
#include <vector>

#include "store/pointer.hpp"
#include "store/run.hpp"
#include "workspace/workspace.hpp"

// Steering runs and the live pointer.
namespace headrace::workspace {

/// Asks a run to stop, and waits a few seconds for it to. Returns the run as it then is. May be repeated. Throws
/// `RunFinished` if the run ended in another way.
store::Run cancel(Workspace& workspace, std::string_view name);

/// Freezes the live pointer at a complete run or, given `models`, those tables in the refreshes to come.
store::Pointer pin(Workspace& workspace, std::string_view name, const std::vector<std::string>& models);

/// Lifts the pins on `models`, or every pin.
store::Pointer unpin(Workspace& workspace, const std::vector<std::string>& models);

}  // namespace headrace::workspace
