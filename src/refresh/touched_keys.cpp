#include "refresh/touched_keys.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::refresh {

using engine::quote_name;

TouchedKeys::TouchedKeys(const Feed& feed, const std::string& query)
    : feed_(feed),
      keys_(feed.build.draft.write_from_parts({.sql = fmt("SELECT DISTINCT * FROM ({})", query)}).version),
      range_(feed.build.draft, keys_) {}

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

std::string TouchedKeys::rows_with(const std::string& scan, const std::string& column) const {
  return among(fmt("FROM ({}) WHERE {}", scan, roughly({quote_name(column)})), {column});
}

}  // namespace headrace::refresh
