#include "engine/column_change.hpp"

#include "base/fmt.hpp"

namespace headrace::engine {

std::vector<ColumnChange> column_changes(const Schema& before, const Schema& after) {
  std::vector<ColumnChange> changes;
  if (before == after) return changes;
  for (const Column& column : after) {
    const Column* old = find_column(before, column.name);
    if (old == nullptr || old->type != column.type)
      changes.push_back({column.name, old != nullptr ? old->type : "", column.type});
  }
  for (const Column& column : before) {
    if (find_column(after, column.name) == nullptr) changes.push_back({column.name, column.type, ""});
  }
  return changes;
}

std::string to_text(const ColumnChange& change) {
  if (change.before.empty()) return fmt("gained column {} {}", change.name, change.after);
  if (change.after.empty()) return "lost column " + change.name;
  return fmt("column {} went from {} to {}", change.name, change.before, change.after);
}

}  // namespace headrace::engine
