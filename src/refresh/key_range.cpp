#include "refresh/key_range.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "engine/quote.hpp"

namespace headrace::refresh {

bool has_bounds(const engine::Column& column) {
  return column.is_time() ||
         std::ranges::contains(std::array{"SMALLINT", "INTEGER", "BIGINT", "UBIGINT", "VARCHAR", "UUID"}, column.type);
}

std::string within_range(const Build& build, const std::string& expression, const engine::Version& keys,
                         const engine::Column& column) {
  if (!has_bounds(column)) return "true";
  // A time from before standard time has an offset with seconds, which its text leaves out.
  const engine::TextRow bounds =
      build
          .ask(fmt("SELECT low::VARCHAR, high::VARCHAR, (gaps OR low::VARCHAR::{2} <> low OR high::VARCHAR::{2} <> "
                   "high)::VARCHAR "
                   "FROM (SELECT min({0}) AS low, max({0}) AS high, bool_or({0} IS NULL) AS gaps FROM ({1}))",
                   engine::quote_name(column.name), build.scan(keys), column.type))
          .at(0);
  if (bounds[2] != "false" || bounds[0]->contains('\0') || bounds[1]->contains('\0')) return "true";
  return fmt("({0}) BETWEEN {1}::{3} AND {2}::{3}", expression, engine::quote_text(*bounds[0]),
             engine::quote_text(*bounds[1]), column.type);
}

}  // namespace headrace::refresh
