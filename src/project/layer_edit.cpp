#include "project/layer_edit.hpp"

#include <algorithm>
#include <ranges>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"
#include "project/row_text.hpp"

namespace headrace::project {
namespace {

void check_row(engine::Connection& connection, const Setting& setting, const Row& row) {
  check_rows({row}, setting.columns, &connection, Code::InvalidValue, "");
  for (const std::string& name : setting.key) {
    if (const Cell* cell = find_cell(row, name); cell == nullptr || !cell->text)
      throw Error(Code::Usage,
                  fmt("a row of {} is known by its {}; give {}=VALUE", setting.table, join(setting.key), name));
  }
}

std::optional<std::size_t> position_of(engine::Connection& connection, const Setting& setting, Rows rows,
                                       const Row& key) {
  engine::Schema columns{{"headrace_position", "VARCHAR"}};
  std::string condition = "true";
  for (const std::string& name : setting.key) {
    const engine::Column& column = columns.emplace_back(*find_column(setting.columns, name));
    condition += fmt(" AND {} = {}", engine::quote_name(name), value_sql(*find_cell(key, name), column));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].cells.emplace_back(columns[0].name, Cell{std::to_string(i)});
  const auto found =
      connection.texts(fmt("SELECT headrace_position FROM ({}) WHERE {}", rows_sql(rows, columns), condition));
  return found.empty() ? std::nullopt : std::optional(std::stoul(*found[0][0]));
}

}  // namespace

Layer& layer_of(Setting& setting, Level level, const std::string& holder) {
  const auto place = [](const Layer& layer) { return std::pair(layer.level, layer.holder); };
  const auto found = std::ranges::lower_bound(setting.layers, std::pair(level, holder), {}, place);
  if (found != setting.layers.end() && place(*found) == std::pair(level, holder)) return *found;
  return *setting.layers.insert(found, {level, holder});
}

Rows with_row(engine::Connection& connection, const Setting& setting, const Layer& layer, const Viewer& author,
              Row row) {
  check_row(connection, setting, row);
  for (const Layer& below : setting.layers | std::views::reverse) {
    const auto at = below.level <= layer.level && author.sees(below) ? position_of(connection, setting, below.rows, row)
                                                                     : std::nullopt;
    if (!at) continue;
    for (const auto& [name, cell] : below.rows[*at].cells) {
      if (find_cell(row, name) == nullptr && find_column(setting.columns, name) != nullptr)
        row.cells.emplace_back(name, cell);
    }
    break;
  }
  Rows rows = layer.rows;
  const auto at = position_of(connection, setting, rows, row);
  (at ? rows[*at] : rows.emplace_back()) = std::move(row);
  return rows;
}

Rows without_row(engine::Connection& connection, const Setting& setting, const Layer& layer, const Row& key) {
  if (key.cells.empty()) return {};
  check_row(connection, setting, key);
  Rows rows = layer.rows;
  if (const auto at = position_of(connection, setting, rows, key))
    rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(*at));
  return rows;
}

}  // namespace headrace::project
