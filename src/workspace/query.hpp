#pragma once

#include <memory>

#include "project/settings.hpp"
#include "read/reader.hpp"
#include "workspace/served.hpp"
#include "workspace/workspace.hpp"

namespace headrace::workspace {

/// A reader of the run that `name` names, as in `open_served`. Through `live`, a table that the working files
/// declare and no run has built reads as empty. The workspace must outlive it.
std::unique_ptr<read::Reader> open_reader(Workspace& workspace, std::string_view name);

/// The same for a run that is open already, or for none, with the settings that `viewer` sees.
std::unique_ptr<read::Reader> reader_of(Workspace& workspace, std::optional<Served> served, bool is_live,
                                        const project::Viewer& viewer);

}  // namespace headrace::workspace
