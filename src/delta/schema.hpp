#pragma once

#include <string>

#include "engine/version.hpp"

namespace headrace::delta {

/// The columns of a table's `schemaString`. Throws `SourceUnsupported`, naming the column, for an unknown type.
engine::Schema schema_of(const std::string& json);

}  // namespace headrace::delta
