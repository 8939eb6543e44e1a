#include "engine/exact.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::engine {

std::vector<std::string> exact_forms(const std::string& value, const Column& column) {
  const std::string& type = column.type;
  if (column.collated()) return {fmt("encode({})", value)};
  // The sign of a NaN is no part of its value.
  if (type == "DOUBLE" || type == "FLOAT") return {value, fmt("({0} = 0 AND signbit({0}))", value)};
  if (type.contains("INTERVAL") || type.contains("DOUBLE") || type.contains("FLOAT"))
    return {value, fmt("CAST({} AS VARCHAR)", value)};
  return {value};
}

std::string same_sql(const std::string& left, const std::string& right, const Column& column) {
  std::vector<std::string> terms = exact_forms(left, column);
  const std::vector<std::string> others = exact_forms(right, column);
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] += " IS NOT DISTINCT FROM " + others[i];
  return join(terms, " AND ");
}

}  // namespace headrace::engine
