#pragma once

#include <string>
#include <vector>

#include "sql/tree.hpp"

namespace headrace::sql {

/// Whether the body of a scalar macro may read a column of the query that calls it. DuckDB checks a body only up to
/// the first place that needs a parameter's type, so it accepts `x.f + b`, and takes `b` from each caller.
/// `parameters` are in lower case.
bool has_free_names(const Tree& body, const std::vector<std::string>& parameters);

}  // namespace headrace::sql
