#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/facts.hpp"
#include "sql/tokens.hpp"

namespace headrace::sql {

struct Renaming {
  /// In lower case. `schema` is one more under which SQL may name the table, or empty.
  std::string schema;
  std::string from;
  /// A name that needs no quotes.
  std::string to;
  /// SQL outside the text may know the table by its old name, or a column may have that name.
  bool keep_alias = false;
  /// SQL around the text may have a CTE with the new name.
  bool qualify = false;

  [[nodiscard]] bool is_named_by(const TableUse& use) const;
};

/// Edits after which the statement reads `to` where it read `from`, and means the same otherwise. Where the old name
/// does more than qualify columns, it stays as an alias. Throws `SqlError`, with a line, for a use that it cannot edit.
std::vector<Edit> edits_for(const Renaming& renaming, std::string_view text, const Facts& facts);

/// Whether the edits change the name that DuckDB makes up for a column, as for `(SELECT max(n) FROM old)`.
bool changes_a_title(const Renaming& renaming, const Facts& facts);

/// Whether the statement may define a CTE of that name.
bool may_define(std::string_view text, const Facts& facts, std::string_view name);

}  // namespace headrace::sql
