#include "refresh/touched_keys.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::refresh {
namespace {

using engine::quote_name;

/// Its values sort as they compare, and Parquet keeps their bounds.
bool has_plain_bounds(const std::string& type) {
  return type.starts_with("TIMESTAMP")
             ? !type.contains('[')
             : std::ranges::contains(std::array{"DATE", "VARCHAR", "SMALLINT", "INTEGER", "BIGINT"}, type);
}

}  // namespace

TouchedKeys::TouchedKeys(const Feed& feed, const std::string& query)
    : feed_(feed), keys_(feed.build.draft.write({.sql = fmt("SELECT DISTINCT * FROM ({})", query)}).version) {}

std::string TouchedKeys::among(const std::string& query, const std::vector<std::string>& columns) const {
  return joined("SEMI", query, columns);
}

std::string TouchedKeys::outside(const std::string& query, const std::vector<std::string>& columns) const {
  return joined("ANTI", query, columns);
}

std::string TouchedKeys::joined(const char* how, const std::string& query,
                                const std::vector<std::string>& columns) const {
  std::vector<std::string> equalities(columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    equalities[k] = fmt("r.{} IS NOT DISTINCT FROM k.{}", quote_name(columns[k]), quote_name(keys_.schema[k].name));
  }
  return fmt("FROM ({}) AS r {} JOIN ({}) AS k ON {}", query, how, feed_.scan(keys_), join(equalities, " AND "));
}

std::string TouchedKeys::roughly(const std::vector<std::string>& expressions) const {
  std::string condition = "true";
  engine::Connection connection(feed_.build.execution.engine);
  for (std::size_t k = 0; k < expressions.size(); ++k) {
    const engine::Column& key = keys_.schema[k];
    if (!has_plain_bounds(key.type)) continue;
    // A time from before standard time has an offset with seconds, which its text leaves out.
    const engine::TextRow bounds =
        connection
            .texts(fmt("SELECT low::VARCHAR, high::VARCHAR, (nulls OR low::VARCHAR::{2} <> low OR high::VARCHAR::{2} "
                       "<> high)::VARCHAR "
                       "FROM (SELECT min({0}) AS low, max({0}) AS high, bool_or({0} IS NULL) AS nulls FROM ({1}))",
                       quote_name(key.name), feed_.scan(keys_), key.type))
            .at(0);
    if (bounds[2] != "false" || bounds[0]->contains('\0') || bounds[1]->contains('\0')) continue;
    condition += fmt(" AND ({0}) BETWEEN {1}::{3} AND {2}::{3}", expressions[k], engine::quote_text(*bounds[0]),
                     engine::quote_text(*bounds[1]), key.type);
  }
  return condition;
}

}  // namespace headrace::refresh
