#pragma once

#include <string>

#include "engine/column_change.hpp"
#include "sources/land.hpp"

// The columns of sources that bring their own types.
namespace headrace::remote {

/// The source's `columns:`, with types as DuckDB spells them.
engine::Schema declared_by(const project::Source& source, const sources::Site& site);

/// The same columns with types as DuckDB spells them, and declared types in place of their own. Throws for a column
/// that is declared and is not there.
engine::Schema with_declared(const engine::Schema& own, const project::Source& source, const sources::Site& site);

/// SQL for a value of type `from` as the column's type. It fails, naming the column, if that would change the value.
std::string exactly_as(const std::string& value, const std::string& from, const engine::Column& column);

/// Throws `SourceChanged` with the changes in words, and what to do about them.
[[noreturn]] void refuse_columns(const project::Source& source, const std::vector<engine::ColumnChange>& changes);

}  // namespace headrace::remote
