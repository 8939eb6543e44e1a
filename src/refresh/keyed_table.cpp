#include "refresh/keyed_table.hpp"

#include <algorithm>
#include <utility>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/exact.hpp"
#include "engine/quote.hpp"
#include "refresh/compaction.hpp"
#include "refresh/key_range.hpp"
#include "refresh/key_sql.hpp"
#include "refresh/thinning.hpp"

namespace headrace::refresh {
namespace {

using engine::Column;
using engine::quote_name;
using engine::Version;

[[noreturn]] void refuse(const Build& build, const std::string& problem) {
  throw Error(Code::PastConflict,
              fmt("{}, or discard its past with `headrace refresh --reset {} --yes`", problem, build.node.name));
}

void require_lossless(const Build& build, const Version& past, const Column& old, const Column& now) {
  const auto plain = [](const Column& column) { return column.collated() ? "VARCHAR" : column.type; };
  const std::string value = column_of("a", old.name);
  const std::string back = fmt("TRY_CAST(TRY_CAST({} AS {}) AS {})", value, plain(now), plain(old));
  std::string example = "values";
  try {
    const auto lost = build.ask(fmt("SELECT left({}::VARCHAR, 100) FROM ({}) AS a WHERE NOT ({}) LIMIT 1", value,
                                    build.scan(past), same_sql(value, back, old)));
    if (lost.empty()) return;
    example = "value " + lost[0][0].value_or("NULL");
  } catch (const Error& error) {
    if (error.code() != Code::SqlError) throw;
  }
  refuse(build, fmt("column {} went from {} to {}, which cannot hold its stored {}; cast it to {} in the query",
                    old.name, old.type, now.type, example, old.type));
}

}  // namespace

KeyedTable::KeyedTable(const Build& build, const engine::Schema& schema, const std::string& is_current)
    : build_(build), version_{schema} {
  const std::vector<std::string>& key = build.node.header.keying.key;
  if (build.current == nullptr) return;
  for (const std::string& name : key) {
    if (find_column(build.current->schema, name) == nullptr && build.current->rows() > 0)
      refuse(build, fmt("the stored rows have no {0}, so no batch could match them by it; refresh with {0} in the "
                        "query before it joins the key",
                        name));
  }
  conform(*build.current);
  if (build.execution.slots[build.index].past->past->key == key && build.current->schema == schema) return;
  if (const std::string repeats = repeated_keys(build, fmt("FROM ({}) WHERE {}", all(), is_current)); !repeats.empty())
    refuse(build, fmt("the key has changed, and the stored table has {}; change the key back", repeats));
}

void KeyedTable::conform(const Version& past) {
  if (past.schema == version_.schema) return add(past);
  std::vector<std::string> columns;
  for (const Column& column : version_.schema) {
    const Column* old = find_column(past.schema, column.name);
    if (old != nullptr && old->type != column.type) require_lossless(build_, past, *old, column);
    columns.push_back(old != nullptr ? quote_name(column.name) : "NULL AS " + quote_name(column.name));
  }
  // A part's row hashes are under its schema, so each is written again.
  for (const engine::Part& part : past.parts)
    add(build_.write_as(version_.schema, fmt("SELECT {} FROM ({})", join(columns), build_.scan(past.with({part})))));
}

std::string KeyedTable::matches(const Version& keys) const {
  std::string placed = build_.draft.placed_scan(version_);
  if (empty()) return placed;
  const std::string near =
      fmt("FROM ({}) WHERE {}", placed, KeyRange(build_.draft, keys, build_.node.header.keying.key).of_columns());
  std::string rows = fmt("FROM ({}) AS a SEMI JOIN ({}) AS b ON {}", near, build_.scan(keys), same_key(build_));
  if (4 * keys.rows() > version_.rows()) return rows;
  engine::Schema schema = version_.schema;
  schema.append_range(engine::Schema{{"headrace_part", "BIGINT"}, {"headrace_row", "BIGINT"}});
  return build_.scan(build_.write_as(schema, rows));
}

void KeyedTable::add(const Version& rows) {
  if (rows.rows() == 0) return;
  version_.schema = rows.schema;
  version_.append(rows);
}

Update KeyedTable::finish(const std::string& doomed, const Version& rows, std::string remark) {
  if (!doomed.empty() && !empty()) version_ = without(build_.draft, version_, doomed);
  // It knows which columns are stored as stand-ins.
  if (!rows.parts.empty()) version_.schema = rows.schema;
  return {.version = grown(build_, version_, rows),
          .action = build_.current != nullptr ? store::Action::Incremental : store::Action::Computed,
          .remark = std::move(remark),
          .grows = true};
}

}  // namespace headrace::refresh
