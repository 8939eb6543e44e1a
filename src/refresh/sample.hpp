#pragma once

#include <string>
#include <vector>

#include "refresh/execution.hpp"

// The samples that a preview reads in place of large sources.
namespace headrace::refresh {

/// If the run is sampled and the settled source is large, puts a tenth of its rows in its place. Which rows depends
/// on their values alone.
void sample_source(Execution& execution, NodeIndex index);

/// For a finished run: a warning for each model that joins two samples which do not both have a key.
std::vector<std::string> sample_warnings(Execution& execution);

}  // namespace headrace::refresh
