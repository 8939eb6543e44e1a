#include "refresh/key_range.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::refresh {
namespace {

constexpr int kMostColumns = 8;

/// Whether the column's values sort as they compare, and Parquet keeps their bounds.
bool has_bounds(const engine::Column& column) {
  return column.is_time() ||
         std::ranges::contains(std::array{"SMALLINT", "INTEGER", "BIGINT", "UBIGINT", "VARCHAR", "UUID"}, column.type);
}

}  // namespace

KeyRange::KeyRange(const Draft& draft, const engine::Version& rows, const std::vector<std::string>& columns)
    : bounds_(columns.size()) {
  std::vector<std::size_t> bounded;
  std::vector<std::string> items;
  for (const std::string& wanted : columns) {
    const engine::Column& column = *find_column(rows.schema, wanted);
    const std::string& name = names_.emplace_back(engine::quote_name(column.name));
    if (!has_bounds(column) || bounded.size() == kMostColumns) continue;
    bounded.push_back(names_.size() - 1);
    // A time from before standard time has an offset with seconds, which its text leaves out.
    for (const char* bound : {"min", "max"}) {
      items.push_back(
          fmt("CASE WHEN count({0}) = count(*) AND {1}({0})::VARCHAR::{2} = {1}({0}) THEN {1}({0})::VARCHAR END", name,
              bound, column.type));
    }
  }
  if (bounded.empty()) return;
  const engine::TextRow row = draft.ask(fmt("SELECT {} FROM ({})", join(items), draft.scan(rows))).at(0);
  const auto is_usable = [](const std::optional<std::string>& text) { return text && !text->contains('\0'); };
  for (std::size_t i = 0; i < bounded.size(); ++i) {
    const auto& low = row[2 * i];
    const auto& high = row[(2 * i) + 1];
    if (!is_usable(low) || !is_usable(high)) continue;
    bounds_[bounded[i]] = fmt("BETWEEN {0}::{2} AND {1}::{2}", engine::quote_text(*low), engine::quote_text(*high),
                              find_column(rows.schema, columns[bounded[i]])->type);
  }
}

std::string KeyRange::of(const std::vector<std::string>& expressions) const {
  std::string condition = "true";
  for (std::size_t k = 0; k < expressions.size(); ++k) {
    if (!bounds_.at(k).empty()) condition += fmt(" AND ({}) {}", expressions[k], bounds_[k]);
  }
  return condition;
}

std::string KeyRange::of_columns() const {
  return of(names_);
}

}  // namespace headrace::refresh
