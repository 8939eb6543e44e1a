#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace headrace::workspace {

struct Initialised {
  std::string name;
  /// Relative to the folder.
  std::vector<std::string> files;
  std::vector<std::string> sources;
};

/// Writes a small working project over the data files in `folder`, or over a sample if it has none. Overwrites
/// nothing: throws `AlreadyExists` if there is a project.
Initialised init(const fs::path& folder);

}  // namespace headrace::workspace
