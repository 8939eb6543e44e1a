#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "engine/connection.hpp"
#include "engine/version.hpp"
#include "project/rows.hpp"

// From written values to typed ones, such that nothing is rounded or dropped on the way.
namespace headrace::project {

class Yaml;

Cell read_cell(const Yaml& yaml);
/// A list of maps.
Rows read_rows(const Yaml& yaml);

/// The row's cell for that column, in any letter case, or null.
const Cell* find_cell(const Row& row, std::string_view column);

/// `NAME=VALUE` words as a row. A bare `null` is NULL. Throws `Usage`.
Row row_of_assignments(const std::vector<std::string>& assignments);

/// SQL for the value, as the column's type.
std::string value_sql(const Cell& cell, const engine::Column& column);
/// The same, with `text` as the SQL that gives the text returned by `text_for`.
std::string value_sql(const std::string& text, const Cell& cell, const engine::Column& column);
const std::string& text_for(const Cell& cell, const engine::Column& column);

/// A query for the rows, in their order, with exactly those columns.
std::string rows_sql(const Rows& rows, const engine::Schema& columns);

/// Why the value does not fit the type, as in "'1.5' is not a whole number"; empty if it does. Without a connection it
/// finds only what DuckDB would round or drop without a word.
std::string misfit(const Cell& cell, const engine::Column& column, engine::Connection* connection = nullptr);

/// Throws `code`, with the row's line in `file`, for a column that is unknown or a value that does not fit.
void check_rows(const Rows& rows, const engine::Schema& columns, engine::Connection* connection, Code code,
                const std::string& file);

}  // namespace headrace::project
