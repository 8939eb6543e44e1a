#pragma once

#include "refresh/update.hpp"

namespace headrace::refresh {

/// A merge or history table on its way to its next version. Parts that nothing touches are shared.
class KeyedTable {
 public:
  /// Starts from the past, brought to `schema`. Throws `PastConflict` if a value would not survive that, or if the
  /// key has changed and the rows that meet `is_current` repeat it.
  KeyedTable(const Build& build, const engine::Schema& schema, const std::string& is_current);

  [[nodiscard]] bool empty() const { return version_.parts.empty(); }
  [[nodiscard]] std::string all() const { return build_.scan(version_); }
  /// A query for the rows of the placed scan that have a key of `keys`. If those are few, the table is read once, here.
  [[nodiscard]] std::string matches(const engine::Version& keys) const;

  /// Removes the rows of `doomed`, a query on `matches` or else empty, and adds `rows`.
  Update finish(const std::string& doomed, const engine::Version& rows, std::string remark);

 private:
  void conform(const engine::Version& past);
  void add(const engine::Version& rows);

  const Build& build_;
  engine::Version version_;
};

}  // namespace headrace::refresh
