#include "checks/overlap.hpp"

#include <algorithm>
#include <ranges>

#include "base/fmt.hpp"
#include "engine/quote.hpp"

namespace headrace::checks {
namespace {

using store::Bounds;

bool is_plain_key(const engine::Column& column) {
  return is_whole_number(column) || column.is_time() || column.type == "VARCHAR" || column.type == "UUID";
}

const Bounds* find_bounds(const store::PartAudit& audit, const engine::Column& column) {
  const auto found = std::ranges::find(audit.bounds, column.name, &Bounds::column);
  return found == audit.bounds.end() ? nullptr : &*found;
}

void add_bounds(const Subject& subject, const engine::Column& column, std::vector<store::PartAudit>& audits) {
  Positions missing;
  for (std::size_t i = 0; i < audits.size(); ++i) {
    if (find_bounds(audits[i], column) == nullptr) missing.push_back(i);
  }
  // The start of a long key is enough, since parts whose bounds touch share a group.
  const auto bound = [&](std::string_view aggregate) {
    return fmt("CASE WHEN {0}({1}) IS NOT NULL THEN left(hex(create_sort_key({0}({1}), 'ASC NULLS LAST')), 128) END",
               aggregate, engine::quote_name(column.name));
  };
  const std::vector<engine::TextRow> rows = subject.ask_each(fmt("{}, {}", bound("min"), bound("max")), missing);
  for (const auto& [position, row] : std::views::zip(missing, rows))
    audits[position].bounds.push_back({column.name, row[0].value_or(""), row[1].value_or("")});
}

std::vector<Positions> groups_by(const engine::Column& column, Positions positions,
                                 const std::vector<store::PartAudit>& audits) {
  std::ranges::sort(positions, {},
                    [&](std::size_t i) -> const std::string& { return find_bounds(audits[i], column)->low; });
  std::vector<Positions> groups;
  std::string_view reach;
  for (const std::size_t position : positions) {
    const Bounds& bounds = *find_bounds(audits[position], column);
    if (groups.empty() || bounds.low > reach) groups.emplace_back();
    groups.back().push_back(position);
    reach = std::max<std::string_view>(reach, bounds.high);
  }
  return groups;
}

}  // namespace

std::vector<Positions> overlapping_parts(const Subject& subject, const engine::Schema& columns,
                                         std::vector<store::PartAudit>& audits) {
  const Positions all(std::from_range, std::views::iota(std::size_t{0}, audits.size()));
  std::vector<Positions> best{all};
  if (subject.version.rows() < kFewRows * std::ssize(all)) return best;
  for (const engine::Column& column : columns) {
    if (best.size() >= all.size() || !is_plain_key(column)) continue;
    add_bounds(subject, column, audits);
    if (auto groups = groups_by(column, all, audits); groups.size() > best.size()) best = std::move(groups);
  }
  return best;
}

}  // namespace headrace::checks
