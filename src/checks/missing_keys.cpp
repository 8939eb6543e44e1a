#include "base/fmt.hpp"
#include "checks/tally.hpp"

namespace headrace::checks {
namespace {

/// As a join, so that DuckDB builds its table from the smaller side.
std::string missing_keys(const Subject& subject, const Rule& rule, const Positions& positions) {
  return fmt("SELECT DISTINCT a.key FROM {} AS a(key) ANTI JOIN ({}) AS b(key) ON a.key = b.key",
             subject.select(rule.key(), positions, rule.suspect), rule.referenced);
}

}  // namespace

void look_for_span(const Subject& subject, Count& count) {
  const Rule& rule = count.rule;
  if (!count.memo.span && is_whole_number(rule.columns[0]) &&
      subject.of(count.unknown).rows() >= std::max(kFewRows, rule.referenced_rows)) {
    for (const engine::TextRow& row : subject.ask(fmt("SELECT min(key)::VARCHAR, max(key)::VARCHAR FROM ({}) AS b(key) "
                                                      "HAVING count(DISTINCT key) = max(key)::HUGEINT - min(key) + 1",
                                                      rule.referenced)))
      count.memo.span = {std::stoll(row[0].value()), std::stoll(row[1].value())};
  }
  if (const auto& span = count.memo.span)
    count.condition = fmt("({0} AND ({1} < {2} OR {1} > {3}))", rule.own_sql, rule.key(), span->first, span->second);
}

void count_missing_keys(const Subject& subject, Count& count) {
  if (count.unknown.empty() ||
      subject.ask(fmt("SELECT 'yes' FROM ({}) LIMIT 1", missing_keys(subject, count.rule, count.unknown))).empty())
    return;
  count_keys(subject, count, count.unknown, missing_keys_condition(subject, count.rule, count.unknown));
}

std::string missing_keys_condition(const Subject& subject, const Rule& rule, const Positions& positions) {
  return rule.has_key_among(subject.scan(subject.write(missing_keys(subject, rule, positions))));
}

}  // namespace headrace::checks
