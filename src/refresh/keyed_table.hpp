#pragma once

#include <string>

#include "refresh/update.hpp"

namespace headrace::refresh {

/// A merge or history table on its way to its next version. Parts that nothing touches are shared.
class KeyedTable {
 public:
  /// Starts from the past, brought to `schema`. Throws `PastConflict` if a value would not survive that, or if the
  /// key has changed and the rows that meet `is_current` repeat it.
  KeyedTable(const Build& build, const engine::Schema& schema, std::string is_current);

  [[nodiscard]] bool empty() const { return version_.parts.empty(); }

  /// A query for the rows whose keys lie in the range of those in `keys`, and perhaps for others.
  [[nodiscard]] std::string near(const engine::Version& keys) const;
  [[nodiscard]] std::string all() const { return build_.scan(version_); }

  /// Removes the current rows with any of the keys.
  void remove(const engine::Version& keys);
  void add(const engine::Version& rows);

  Update finish(std::string remark);

 private:
  void conform(const engine::Version& past);
  void add_in_key_ranges(const std::string& rows, std::int64_t count);
  [[nodiscard]] std::string range_of(const engine::Version& keys) const;

  const Build& build_;
  std::string is_current_;
  engine::Version version_;
  /// The first column of the key, if it has a type by which DuckDB can skip row groups.
  std::optional<engine::Column> leader_;
};

}  // namespace headrace::refresh
