#include "refresh/groups_sql.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::refresh {
namespace {

using incremental::Grouping;
using incremental::key_column;
using incremental::measure_column;
using incremental::Merge;

/// For an average too, the measure's own column holds the sum, and this one the count of the values in it.
std::string count_column(std::size_t measure) {
  return measure_column(measure) + "_count";
}

bool is_summed(Merge merge) {
  return merge == Merge::Sum || merge == Merge::Average;
}

std::string type_of(const engine::Schema& state, const std::string& column) {
  return find_column(state, column)->type;
}

std::vector<std::string> named_keys(const Grouping& grouping) {
  std::vector<std::string> keys(grouping.keys.size());
  for (std::size_t k = 0; k < keys.size(); ++k) keys[k] = fmt("{} AS {}", grouping.keys[k], key_column(k));
  return keys;
}

std::string group_by(const Grouping& grouping) {
  std::vector<std::string> positions(grouping.keys.size());
  for (std::size_t k = 0; k < positions.size(); ++k) positions[k] = std::to_string(k + 1);
  return positions.empty() ? "" : " GROUP BY " + join(positions);
}

/// 0.0 and -0.0 are one group, as are 30 days and a month; which of them names it depends on the rows that remain.
bool has_several_spellings(const std::string& type) {
  return std::ranges::any_of(std::array{"FLOAT", "DOUBLE", "INTERVAL", "TIME WITH"},
                             [&](const char* name) { return type.contains(name); });
}

}  // namespace

std::string state_sql(const Grouping& grouping, const std::string& condition) {
  std::vector<std::string> columns = named_keys(grouping);
  columns.emplace_back("count(*) AS headrace_rows");
  for (std::size_t m = 0; m < grouping.measures.size(); ++m) {
    const incremental::Measure& measure = grouping.measures[m];
    columns.push_back(fmt("{} AS {}", is_summed(measure.merge) ? measure.sum_call : measure.call, measure_column(m)));
    if (is_summed(measure.merge)) columns.push_back(fmt("{} AS {}", measure.count_call, count_column(m)));
  }
  return fmt("SELECT {} FROM {} WHERE ({}) AND {}{}", join(columns), grouping.from, grouping.where, condition,
             group_by(grouping));
}

std::string keys_sql(const Grouping& grouping) {
  return fmt("SELECT {} FROM {} WHERE {}", join(named_keys(grouping)), grouping.from, grouping.where);
}

bool can_merge(const Grouping& grouping, const engine::Schema& state, bool with_removal) {
  for (std::size_t k = 0; with_removal && k < grouping.keys.size(); ++k) {
    if (has_several_spellings(type_of(state, key_column(k)))) return false;
  }
  for (std::size_t m = 0; m < grouping.measures.size(); ++m) {
    const Merge merge = grouping.measures[m].merge;
    const std::string type = type_of(state, measure_column(m));
    const bool is_exact =
        merge == Merge::Count || (is_summed(merge) && (type == "HUGEINT" || type.starts_with("DECIMAL")));
    // Taking away a large float would take the small ones' digits with it, and a minimum has no inverse at all.
    const bool only_adds = merge == Merge::Least || merge == Merge::Greatest || (is_summed(merge) && type == "DOUBLE");
    if (!is_exact && (with_removal || !only_adds)) return false;
  }
  return true;
}

std::string merge_sql(const Grouping& grouping, const engine::Schema& state, const std::vector<std::string>& added,
                      const std::vector<std::string>& removed) {
  std::vector<std::string> negated = names_of(state);
  std::vector<std::string> merged(negated.begin(), negated.begin() + std::ssize(grouping.keys));
  for (std::string& column : std::span(negated).subspan(grouping.keys.size())) column.insert(0, "-");
  const auto count = [&](const std::string& column) { merged.push_back(fmt("sum(s.{0})::BIGINT AS {0}", column)); };
  count("headrace_rows");
  for (std::size_t m = 0; m < grouping.measures.size(); ++m) {
    const Merge merge = grouping.measures[m].merge;
    const std::string column = measure_column(m);
    if (merge == Merge::Count) {
      count(column);
    } else if (is_summed(merge)) {
      merged.push_back(fmt("CASE WHEN sum(s.{1}) > 0 THEN sum(s.{0}) END AS {0}", column, count_column(m)));
      count(count_column(m));
    } else {
      merged.push_back(fmt("{0}(s.{1}) AS {1}", merge == Merge::Least ? "min" : "max", column));
    }
  }
  std::vector<std::string> states;
  states.reserve(added.size() + removed.size());
  for (const std::string& sql : added) states.push_back(fmt("FROM ({})", sql));
  for (const std::string& sql : removed) states.push_back(fmt("SELECT {} FROM ({})", join(negated), sql));
  return fmt("SELECT {} FROM ({}) AS s{}{}", join(merged), join(states, " UNION ALL "), group_by(grouping),
             grouping.keys.empty() ? ""
                                   : " HAVING if(sum(s.headrace_rows) < 0, error('a group lost rows that it never "
                                     "had'), sum(s.headrace_rows) > 0)");
}

std::string groups_sql(const Grouping& grouping, const engine::Schema& state, const std::string& scan) {
  std::vector<std::string> averages;
  for (std::size_t m = 0; m < grouping.measures.size(); ++m) {
    if (grouping.measures[m].merge != Merge::Average) continue;
    const std::string type = type_of(state, measure_column(m));
    // One division of two whole numbers, so that the average of 2.67 and 2.68 is the double nearest to 2.675.
    const std::string unit =
        "1" + std::string(type.starts_with("DECIMAL") ? std::stoul(type.substr(type.find(',') + 1)) : 0, '0');
    const std::string sum = unit == "1" ? measure_column(m) : fmt("({} * {})::HUGEINT", measure_column(m), unit);
    averages.push_back(fmt("{}::DOUBLE / ({}::DOUBLE * {}) AS {}", sum, count_column(m), unit, measure_column(m)));
  }
  return averages.empty() ? scan : fmt("SELECT * REPLACE ({}) FROM ({})", join(averages), scan);
}

}  // namespace headrace::refresh
