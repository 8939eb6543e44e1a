#include "refresh/row_changes.hpp"

#include <algorithm>

#include "engine/thinned.hpp"
#include "refresh/row_difference.hpp"

namespace headrace::refresh {

using engine::Change;
using engine::Part;
using engine::Version;

Change RowChanges::take_thinned(const Version& table, Change& change) {
  const auto [before, after] = engine::take_thinned(table, change);
  if (after.parts.empty()) return {};
  const auto listed_rows = [&](const Version& from, const Version& to) {
    return draft_.write_as(from.schema, listed_rows_sql(from, to, execution_.store.parts.folder())).parts;
  };
  Change rows{.removed = listed_rows(before, after)};
  // Lists only grow, unless the table went back to an earlier version.
  if (before.rows() - rows.rows() != after.rows()) rows.added = listed_rows(after, before);
  return rows;
}

bool RowChanges::compare(const Version& table, Change& change, Effort effort) {
  const Version before = table.with(change.removed);
  const Version after = table.with(change.added);
  const auto [least, most] = std::minmax({before.rows(), after.rows()});
  if (least == 0 || 4 * least < most || !has_places(table)) return true;
  if (effort == Effort::Likely && least < execution_.definition.config.sizes.compared) return false;
  const auto found =
      effort == Effort::All ? difference(draft_, before, after) : difference_if_alike(draft_, before, after);
  if (found) change = {found->gained.parts, found->lost.parts};
  return found.has_value();
}

Change RowChanges::narrowed(NodeIndex input, const Version& before, Effort effort) {
  const Version& now = execution_.slots[input].version.value();
  const Version table{now.schema, {}, before.mixed || now.mixed, now.hive};
  std::unique_lock all(mutex_);
  Known& known = known_[{input, before.id()}];
  all.unlock();
  const std::scoped_lock one(known.mutex);
  if (!known.thinned) {
    known.replaced = change_between(before, now);
    known.thinned = take_thinned(table, known.replaced);
  }
  if (known.effort < effort) known.effort = compare(table, known.replaced, effort) ? Effort::All : effort;
  Change rows = *known.thinned;
  rows.added.append_range(known.replaced.added);
  rows.removed.append_range(known.replaced.removed);
  for (std::vector<Part>* parts : {&rows.added, &rows.removed})
    std::erase_if(*parts, [](const Part& part) { return part.rows == 0; });
  return rows;
}

std::pair<Version, Version> RowChanges::unshared(NodeIndex input, const Version& before) {
  const Version& now = execution_.slots[input].version.value();
  if (before.schema != now.schema || before.hive != now.hive) return {before, now};
  const Change change = narrowed(input, before, Effort::Lists);
  const auto with = [&](const std::vector<Part>& parts) { return Version{now.schema, parts, true, now.hive}; };
  return {with(change.removed), with(change.added)};
}

}  // namespace headrace::refresh
