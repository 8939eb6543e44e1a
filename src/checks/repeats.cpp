#include <algorithm>
#include <mutex>
#include <set>

#include "base/fmt.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "checks/distinct.hpp"
#include "checks/overlap.hpp"
#include "checks/tally.hpp"

// The parts that had no repeats have none among each other, so each repeat has a row in a part that is new or had
// some. Such parts are the suspects, and the others are read only where their keys may meet a suspect's.
namespace headrace::checks {
namespace {

struct Group {
  Positions all;
  Positions suspects;
  Positions others;
  bool had_repeats = false;
};

/// The least and the greatest key of the suspects, if a bitmap suits those.
std::optional<std::pair<std::int64_t, std::int64_t>> dense_range(const Subject& subject, const Rule& rule,
                                                                 const Group& group) {
  if (rule.columns.size() > 1 || !is_whole_number(rule.columns[0])) return std::nullopt;
  const engine::TextRow bounds =
      subject.ask(subject.select(fmt("min({0})::VARCHAR, max({0})::VARCHAR", rule.key()), group.suspects)).at(0);
  const std::pair<std::int64_t, std::int64_t> range(std::stoll(bounds[0].value_or("0")),
                                                    std::stoll(bounds[1].value_or("0")));
  return is_dense(range.first, range.second, subject.of(group.all).rows()) ? std::optional(range) : std::nullopt;
}

bool is_proved_clear(const Subject& subject, const Rule& rule, const Group& group) {
  const std::int64_t rows = subject.of(group.suspects).rows();
  if (rows < kFewRows) return false;
  const std::string key = rule.key();
  engine::Connection connection(subject.engine);
  if (const auto range = dense_range(subject, rule, group)) {
    const auto [least, most] = *range;
    std::string keys = subject.select(key + "::BIGINT", group.suspects, rule.suspect);
    if (!group.others.empty()) {
      keys += " UNION ALL " + subject.select(key + "::BIGINT", group.others,
                                             fmt("{} AND {} BETWEEN {} AND {}", rule.suspect, key, least, most));
    }
    return are_distinct_between(connection, keys, least, most);
  }
  // Where most keys are old, a join against the few new ones does less. Hashes know nothing of collations.
  const std::int64_t all = subject.of(group.all).rows();
  return 4 * rows >= all && std::ranges::none_of(rule.columns, &engine::Column::collated) &&
         are_distinct_hashes(connection, subject.select(fmt("hash(hash({}))", key), group.all, rule.suspect), all);
}

std::string repeated_keys(const Subject& subject, const Rule& rule, const Group& group) {
  const std::string key = rule.key();
  std::string keys = subject.select(key, group.suspects, rule.suspect);
  if (!group.others.empty()) {
    keys = fmt("{0} UNION ALL FROM {1} AS a SEMI JOIN {0} AS b USING ({2})", keys,
               subject.select(key, group.others, rule.suspect), key);
  }
  return fmt("SELECT {0} FROM ({1}) GROUP BY {0} HAVING count(*) > 1", key, keys);
}

bool is_clear(const Subject& subject, const Rule& rule, const Group& group) {
  return !group.had_repeats &&
         (is_proved_clear(subject, rule, group) ||
          subject.ask(fmt("SELECT 'yes' FROM ({}) LIMIT 1", repeated_keys(subject, rule, group))).empty());
}

}  // namespace

void count_repeats(const Subject& subject, Count& count, std::vector<store::PartAudit>& audits) {
  const Rule& rule = count.rule;
  const std::set<std::size_t> unknown(std::from_range, count.unknown);
  if (unknown.empty() && count.rows() == 0) return;
  std::vector<Group> groups;
  for (Positions& parts : overlapping_parts(subject, rule.columns, audits)) {
    Group group{std::move(parts)};
    for (const std::size_t part : group.all) {
      const bool had_repeats = count.tallies[part].rows > 0;
      (had_repeats || unknown.contains(part) ? group.suspects : group.others).push_back(part);
      group.had_repeats |= had_repeats;
    }
    if (!group.suspects.empty()) groups.push_back(std::move(group));
  }

  std::mutex mutex;
  engine::Version all_keys{rule.columns};
  parallel_for(groups.size(), subject.engine.threads(), [&](std::size_t i) {
    if (is_clear(subject, rule, groups[i])) return;
    const engine::Version keys = subject.write(repeated_keys(subject, rule, groups[i]));
    count_keys(subject, count, groups[i].all, rule.has_key_among(subject.scan(keys)));
    const std::scoped_lock lock(mutex);
    all_keys.schema = keys.schema;
    all_keys.append(keys);
  });
  count.condition = rule.has_key_among(subject.scan(all_keys));
}

}  // namespace headrace::checks
