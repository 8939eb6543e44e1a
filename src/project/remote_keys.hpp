#pragma once

#include <vector>

#include "project/source.hpp"
#include "project/yaml.hpp"

namespace headrace::project {

/// Reads the keys of a source that say where it is and how it moves, once its other keys have been read. Reports keys
/// that are missing or do not belong together, and secrets that are written out.
void read_remote_keys(const Yaml& yaml, Source& source, std::vector<Problem>& problems);

}  // namespace headrace::project
