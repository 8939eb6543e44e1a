#include "refresh/row_changes.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "refresh/row_difference.hpp"

namespace headrace::refresh {
namespace {

using engine::Change;
using engine::Part;
using engine::Version;

/// The rows of `from` that `to`, which has the same files in the same order, lists as deleted.
std::vector<Part> listed_rows(Draft& draft, const Version& from, const Version& to) {
  const auto positions = [&](const Version& version) {
    std::vector<std::string> lists{"SELECT 0 AS part, 0::BIGINT AS row WHERE false"};
    for (std::size_t i = 0; i < version.parts.size(); ++i) {
      const Version list{{{"row", "BIGINT"}}, version.parts[i].deletions};
      if (!list.parts.empty()) lists.push_back(fmt("SELECT {}, row FROM ({})", i, draft.scan(list)));
    }
    return join(lists, " UNION ALL ");
  };
  Version whole = from;
  for (Part& part : whole.parts) part.deletions.clear();
  return draft
      .write_as(from.schema, fmt("FROM ({}) AS r SEMI JOIN (({}) EXCEPT ({})) AS l "
                                 "ON r.headrace_row = l.row AND r.headrace_part = l.part",
                                 draft.placed_scan(whole), positions(to), positions(from)))
      .parts;
}

}  // namespace

Change RowChanges::take_thinned(const Version& table, Change& change) {
  Version before = table.with({});
  Version after = table.with({});
  std::map<std::string, Part> gone;
  for (const Part& part : change.removed) gone.emplace(part.file, part);
  std::erase_if(change.added, [&](const Part& part) {
    const auto old = gone.find(part.file);
    if (old == gone.end() || old->second.digest != part.digest) return false;
    before.parts.push_back(gone.extract(old).mapped());
    after.parts.push_back(part);
    return true;
  });
  if (after.parts.empty()) return {};
  std::erase_if(change.removed, [&](const Part& part) { return !gone.contains(part.file); });
  Change rows{.removed = listed_rows(draft_, before, after)};
  // Lists only grow, unless the table went back to an earlier version.
  if (before.rows() - rows.rows() != after.rows()) rows.added = listed_rows(draft_, after, before);
  return rows;
}

bool RowChanges::compare(const Version& table, Change& change, Effort effort) {
  const Version before = table.with(change.removed);
  const Version after = table.with(change.added);
  const auto [least, most] = std::minmax({before.rows(), after.rows()});
  if (least == 0 || 4 * least < most || !has_places(table)) return true;
  if (effort == Effort::Likely && least < execution_.request.sizes.compared) return false;
  const auto found =
      effort == Effort::All ? difference(draft_, before, after) : difference_if_alike(draft_, before, after);
  if (found) change = {found->gained.parts, found->lost.parts};
  return found.has_value();
}

Change RowChanges::narrowed(NodeIndex input, const Version& before, const Change& change, Effort effort) {
  std::unique_lock all(mutex_);
  Known& known = known_[{input, before.id()}];
  all.unlock();
  const std::scoped_lock one(known.mutex);
  if (!known.thinned) {
    known.replaced = change;
    known.thinned = take_thinned(before, known.replaced);
  }
  if (known.effort < effort) known.effort = compare(before, known.replaced, effort) ? Effort::All : effort;
  Change rows = *known.thinned;
  rows.added.append_range(known.replaced.added);
  rows.removed.append_range(known.replaced.removed);
  for (std::vector<Part>* parts : {&rows.added, &rows.removed})
    std::erase_if(*parts, [](const Part& part) { return part.rows == 0; });
  return rows;
}

}  // namespace headrace::refresh
