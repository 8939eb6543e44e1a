#include "unit/guess.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "project/row_text.hpp"

namespace headrace::unit {
namespace {

template <class Number>
bool reads_as(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end();
}

std::string_view look_of(const project::Cell& cell) {
  const std::string text = lower(*cell.text);
  const auto is_like = [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0; };
  const std::string day = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";
  if (is_like(day)) return "DATE";
  if (is_like(day + "[ t][0-9][0-9]:*[z+-]*")) return engine::kZonedType;
  if (is_like(day + "[ t][0-9][0-9]:*")) return "TIMESTAMP";
  if (cell.is_quoted || is_like("0[0-9]*")) return "VARCHAR";
  if (text == "true" || text == "false") return "BOOLEAN";
  if (reads_as<std::int64_t>(text)) return "BIGINT";
  return is_like("*[0-9]*") && text.find_first_of(".e") != std::string::npos && reads_as<double>(text) ? "DOUBLE"
                                                                                                       : "VARCHAR";
}

std::string_view type_for(std::set<std::string_view> looks) {
  if (looks.contains("DOUBLE")) looks.erase("BIGINT");
  if (looks.contains("TIMESTAMP") || looks.contains(engine::kZonedType)) looks.erase("DATE");
  if (looks.contains(engine::kZonedType)) looks.erase("TIMESTAMP");
  if (looks.empty()) return engine::kNullType;
  return looks.size() == 1 ? *looks.begin() : "VARCHAR";
}

}  // namespace

engine::Schema guess_columns(const Test& test, const Given& given, const engine::Schema& known) {
  engine::Schema guessed;
  for (const project::Row& row : given.rows) {
    for (const auto& [name, cell] : row.cells) {
      if (find_column(known, name) == nullptr && find_column(guessed, name) == nullptr) guessed.push_back({name});
    }
  }
  for (engine::Column& column : guessed) {
    std::set<std::string_view> looks;
    for (const project::Row& row : given.rows) {
      const project::Cell* cell = find_cell(row, column.name);
      if (cell == nullptr || !cell->text) continue;
      if (!cell->json.empty()) test.refuse(fmt("state the type of {} under 'columns'", column.name), row.line);
      looks.insert(look_of(*cell));
    }
    column.type = type_for(std::move(looks));
  }
  return guessed;
}

}  // namespace headrace::unit
