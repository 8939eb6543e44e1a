#pragma once

#include <vector>

#include "engine/connection.hpp"
#include "project/definition.hpp"

namespace headrace::compile {

/// Adds to `problems` each default of a parameter, and each row of a setting, that DuckDB does not take as its type.
void check_written_values(engine::Connection& connection, const project::Definition& definition,
                          std::vector<Problem>& problems);

}  // namespace headrace::compile
