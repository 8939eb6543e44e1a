#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "engine/version.hpp"

namespace headrace::engine {

/// A column that a table gained, lost or retyped. The type is empty on the side that lacks it.
struct ColumnChange {
  std::string name;
  std::string before;
  std::string after;

  auto fields(this auto& self) { return std::tie(self.name, self.before, self.after); }
};

std::vector<ColumnChange> column_changes(const Schema& before, const Schema& after);

/// As in "gained column total BIGINT".
std::string to_text(const ColumnChange& change);

}  // namespace headrace::engine
