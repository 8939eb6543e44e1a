#include "engine/thinned.hpp"

#include <map>

#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::engine {

Thinned take_thinned(const Version& table, Change& change) {
  Thinned thinned{table.with({}), table.with({})};
  std::map<std::string, Part> gone;
  for (const Part& part : change.removed) gone.emplace(part.file, part);
  std::erase_if(change.added, [&](const Part& part) {
    const auto old = gone.find(part.file);
    if (old == gone.end() || old->second.digest != part.digest) return false;
    thinned.before.parts.push_back(gone.extract(old).mapped());
    thinned.after.parts.push_back(part);
    return true;
  });
  std::erase_if(change.removed, [&](const Part& part) { return !gone.contains(part.file); });
  return thinned;
}

std::string listed_rows_sql(const Version& from, const Version& to, const std::filesystem::path& folder) {
  const auto positions = [&](const Version& version) {
    std::vector<std::string> lists{"SELECT 0 AS part, 0::BIGINT AS row WHERE false"};
    for (std::size_t i = 0; i < version.parts.size(); ++i) {
      const Version list{{{"row", "BIGINT"}}, version.parts[i].deletions};
      if (!list.parts.empty()) lists.push_back(fmt("SELECT {}, row FROM ({})", i, scan_sql(list, folder)));
    }
    return join(lists, " UNION ALL ");
  };
  Version whole = from;
  for (Part& part : whole.parts) part.deletions.clear();
  return fmt(
      "SELECT * EXCLUDE (headrace_part, headrace_row) FROM ({}) AS r SEMI JOIN (({}) EXCEPT ({})) AS l "
      "ON r.headrace_row = l.row AND r.headrace_part = l.part",
      placed_scan_sql(whole, folder), positions(to), positions(from));
}

}  // namespace headrace::engine
