#include "checks/tally.hpp"

#include <map>
#include <ranges>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::checks {
namespace {

std::string counter(const Count& count) {
  return fmt("coalesce(count_if({}), 0)::VARCHAR", count.condition);
}

std::int64_t number_at(const engine::TextRow& row, std::size_t column, std::size_t columns) {
  if (row.size() != columns) throw Error(Code::SqlError, "a check gives several conditions");
  return std::stoll(row[column].value());
}

/// The totals over all those parts. A rule that statistics can answer is a filter of its own, which reads nothing.
std::vector<std::int64_t> totals_of(const Subject& subject, const std::vector<Count*>& counts, const Positions& parts) {
  const bool is_large = subject.of(parts).rows() >= kFewRows * std::ssize(parts) / 2;
  std::vector<std::string> items;
  bool needs_scan = false;
  for (const Count* count : counts) {
    const bool is_apart = is_large && count->rule.is_prunable();
    items.push_back(is_apart ? subject.select("count(*)::VARCHAR", parts, count->condition) : counter(*count));
    needs_scan |= !is_apart;
  }
  const engine::TextRow row =
      subject.ask(needs_scan ? subject.select(join(items), parts) : "SELECT " + join(items)).at(0);
  std::vector<std::int64_t> totals(counts.size());
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = number_at(row, i, totals.size());
  return totals;
}

void count_together(const Subject& subject, const std::vector<Count*>& counts, const Positions& parts) {
  const std::vector<std::int64_t> totals = totals_of(subject, counts, parts);
  std::vector<Count*> broken;
  std::vector<std::string> items;
  for (const auto& [count, total] : std::views::zip(counts, totals)) {
    for (const std::size_t part : parts) count->tallies[part] = {parts.size() == 1 ? total : 0, count->rule.basis};
    if (total == 0 || parts.size() == 1) continue;
    broken.push_back(count);
    items.push_back(counter(*count));
  }
  if (broken.empty()) return;
  const std::vector<engine::TextRow> rows = subject.ask_each(join(items), parts);
  for (const auto& [part, row] : std::views::zip(parts, rows)) {
    for (std::size_t i = 0; i < broken.size(); ++i) broken[i]->tallies[part].rows = number_at(row, i, broken.size());
  }
}

}  // namespace

std::int64_t Count::rows() const {
  std::int64_t total = 0;
  for (const store::Tally& tally : tallies) total += tally.rows;
  return total;
}

void count_by_condition(const Subject& subject, const std::vector<Count*>& counts) {
  std::map<Positions, std::vector<Count*>> by_parts;
  for (Count* count : counts) {
    if (!count->unknown.empty()) by_parts[count->unknown].push_back(count);
  }
  for (const auto& [parts, together] : by_parts) count_together(subject, together, parts);
}

void count_keys(const Subject& subject, Count& count, const Positions& positions, const std::string& condition) {
  const std::vector<engine::TextRow> rows = subject.ask_each(
      fmt("count(*)::VARCHAR, sum(md5_number(CAST(row({}) AS VARCHAR)) >> 32)::VARCHAR", count.rule.key()), positions,
      condition);
  // Under `where`, the keys alone do not say which rows have them.
  const Digest filter = count.rule.check.where.empty() ? digest_of(count.rule.key()) : count.rule.basis;
  for (const auto& [part, row] : std::views::zip(positions, rows))
    count.tallies[part] = {std::stoll(row[0].value()), Hasher().add(row[1].value_or("")).add(filter).finish()};
}

}  // namespace headrace::checks
