#pragma once

#include <string>
#include <vector>

#include "workspace/workspace.hpp"

namespace headrace::workspace {

struct Renamed {
  std::string from;
  std::string to;
  /// Those that were moved or rewritten, by their paths of now.
  std::vector<std::string> files;
  std::vector<std::string> notices;
};

/// Renames a model in the working files and in the workspace, or does neither. If the files have the new name already,
/// only the workspace follows. Throws `Busy` while a run is under way.
Renamed rename_model(Workspace& workspace, const std::string& from, const std::string& to);

}  // namespace headrace::workspace
