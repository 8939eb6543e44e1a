#pragma once

#include <vector>

#include "sql/tokens.hpp"

namespace headrace::sql {

/// DuckDB gives no tree for a PIVOT whose columns depend on the data, nor for an UNPIVOT of COLUMNS(…) or another
/// expression. These edits turn each into a plain query that reads the same things, to be analysed and never run:
/// `PIVOT t ON a USING f(b)` becomes `FROM t SELECT a, f(b)`. They come in order, and span no line break.
std::vector<Edit> edits_without_pivots(Tokens tokens);

}  // namespace headrace::sql
