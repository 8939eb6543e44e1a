#pragma once

#include "unit/test_files.hpp"

namespace headrace::unit {

/// A type for each column that the rows name and `known` lacks, as its values look. Throws `InvalidTest` for lists and
/// maps.
engine::Schema guess_columns(const Test& test, const Given& given, const engine::Schema& known);

}  // namespace headrace::unit
