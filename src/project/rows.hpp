#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

// Values that a person wrote, in a header, a test or a setting, before they have a type.
namespace headrace::project {

struct Cell {
  /// As DuckDB casts it from text. Nothing is NULL.
  std::optional<std::string> text;
  /// A list or map once more, as JSON. Empty for a single value.
  std::string json;
  /// It stood in quotes; not stored.
  bool is_quoted = false;

  auto fields(this auto& self) { return std::tie(self.text, self.json); }
};

/// A column that it does not name is NULL.
struct Row {
  std::vector<std::pair<std::string, Cell>> cells;
  /// Where it is written; not stored.
  int line = 0;

  auto fields(this auto& self) { return std::tie(self.cells); }
};

using Rows = std::vector<Row>;

/// What a `query` model takes.
struct Parameter {
  /// In lower case.
  std::string name;
  std::string type;
  std::string description;
  /// Nothing if the caller must give it.
  std::optional<Cell> fallback;

  auto fields(this auto& self) { return std::tie(self.name, self.type, self.description, self.fallback); }
};

}  // namespace headrace::project
