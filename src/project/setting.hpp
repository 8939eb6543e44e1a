#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "engine/version.hpp"
#include "project/rows.hpp"

namespace headrace::project {

/// Each overrides those before it. Stored.
enum class Level : std::uint8_t { Default, Project, Team, Person };

constexpr std::string_view name_of(Level level) {
  constexpr std::string_view kNames[] = {"default", "project", "team", "person"};
  return kNames[static_cast<int>(level)];
}

struct Layer {
  Level level = Level::Default;
  /// The team or person.
  std::string holder;
  Rows rows;

  auto fields(this auto& self) { return std::tie(self.level, self.holder, self.rows); }
};

/// A table small enough to be written out in SQL: one under `settings:`, or a directory of the workspace.
struct Setting {
  /// "settings" or "workspace".
  std::string schema;
  std::string table;
  std::string description;
  engine::Schema columns;
  /// Empty if it has one row.
  std::vector<std::string> key;
  /// The defaults first.
  std::vector<Layer> layers{Layer()};
  /// In headrace.yaml; not stored.
  int line = 1;

  [[nodiscard]] std::string name() const { return schema + '.' + table; }
  auto fields(this auto& self) {
    return std::tie(self.schema, self.table, self.description, self.columns, self.key, self.layers);
  }
};

}  // namespace headrace::project
