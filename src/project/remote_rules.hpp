#pragma once

#include <vector>

#include "project/source.hpp"
#include "project/yaml.hpp"

namespace headrace::project {

/// Which of a source's keys it needs, and which it may have. `source` is what `yaml` was read as.
void check_remote_keys(const Yaml& yaml, const Source& source, std::vector<Problem>& problems);

}  // namespace headrace::project
