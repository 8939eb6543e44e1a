#pragma once

#include <vector>

#include "project/definition.hpp"

namespace headrace::project {

/// Adds a source for each `project.model` that the definition's SQL names, and pins those projects' releases. The
/// project's own groups of sources and models come first.
void add_shared_tables(Definition& definition, const FindNeighbour& find, std::vector<Problem>& problems);

}  // namespace headrace::project
