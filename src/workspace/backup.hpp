#pragma once

#include "store/backup.hpp"
#include "workspace/workspace.hpp"

namespace headrace::workspace {

/// Copies the whole workspace, with all its projects, to a new folder.
store::Copy back_up(Workspace& workspace, const fs::path& folder, const Cancellation& cancellation);

/// Makes a backup the workspace of the project in `folder`, which must have none yet. An empty folder first
/// gets the files of `project`, which may be left out if the backup holds only one.
store::Copy restore(const fs::path& folder, const fs::path& backup, std::string project,
                    const Cancellation& cancellation);

}  // namespace headrace::workspace
