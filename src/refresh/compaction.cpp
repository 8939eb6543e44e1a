#include "refresh/compaction.hpp"

#include <algorithm>
#include <utility>

namespace headrace::refresh {

std::vector<std::vector<std::size_t>> compaction_groups(const std::vector<engine::Part>& parts) {
  const auto is_small = [](const engine::Part& part) { return 2 * part.rows < kFullPartRows; };
  const bool piled_up = std::cmp_greater(std::ranges::count_if(parts, is_small), kMostSmallParts);
  std::vector<std::vector<std::size_t>> groups;
  std::size_t filling = 0;
  std::int64_t rows = kFullPartRows;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!piled_up || !is_small(parts[i])) {
      groups.push_back({i});
      continue;
    }
    if (rows >= kFullPartRows) {
      filling = groups.size();
      groups.emplace_back();
      rows = 0;
    }
    groups[filling].push_back(i);
    rows += parts[i].rows;
  }
  return groups;
}

engine::Version grown(const Build& build, const engine::Version& version, const engine::Version& rows) {
  engine::Version result = version.with({});
  for (const auto& group : compaction_groups(version.parts)) {
    engine::Version some = version.with({});
    for (const std::size_t position : group) some.parts.push_back(version.parts[position]);
    if (some.rows() > 0) result.append(group.size() == 1 ? some : build.write_as(some.schema, build.scan(some)));
  }
  if (rows.rows() > 0) result.append(rows);
  if (build.current != nullptr && build.current->content() == result.content()) return *build.current;
  return result.parts.empty() ? build.write_as(result.schema, build.scan(result)) : result;
}

}  // namespace headrace::refresh
