#pragma once

#include "sources/land.hpp"

namespace headrace::sources {

/// Checks the source's `time_column`, and sets `earliest` and `latest` from the parts that came or went since `last`.
void record_time_range(const project::Source& source, const store::Landing* last, const Site& site,
                       store::Landing& landing);

}  // namespace headrace::sources
