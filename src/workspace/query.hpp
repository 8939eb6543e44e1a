#pragma once

#include <memory>

#include "read/reader.hpp"
#include "workspace/workspace.hpp"

namespace headrace::workspace {

/// A reader of the run that `name` names, as in `open_served`. Through `live`, a table that the working files
/// declare and no run has built reads as empty. The workspace must outlive it.
std::unique_ptr<read::Reader> open_reader(Workspace& workspace, std::string_view name);

}  // namespace headrace::workspace
