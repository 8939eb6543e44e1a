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

namespace headrace::refresh {
namespace {

using engine::Column;
using engine::quote_name;
using engine::Version;

/// Each piece takes a pass over the part, and may be cut again when it is next touched.
constexpr std::int64_t kMostPieces = 8;

std::string literal(const std::string& text, const Column& column) {
  return cast_sql(engine::quote_text(text), column);
}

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

KeyedTable::KeyedTable(const Build& build, const engine::Schema& schema, std::string is_current)
    : build_(build), is_current_(std::move(is_current)), version_{schema} {
  const std::vector<std::string>& key = build.node.header.keying.key;
  const Column& first = *find_column(schema, key.front());
  if (has_bounds(first)) leader_ = first;
  if (build.current == nullptr) return;
  conform(*build.current);
  if (build.execution.slots[build.index].past->past->key == key && build.current->schema == schema) return;
  if (const std::string repeats = repeated_keys(build, fmt("FROM ({}) WHERE {}", all(), is_current_)); !repeats.empty())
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

std::string KeyedTable::range_of(const Version& keys) const {
  return leader_ ? within_range(build_, quote_name(leader_->name), keys, *leader_) : "true";
}

std::string KeyedTable::near(const Version& keys) const {
  return fmt("FROM ({}) WHERE {}", all(), range_of(keys));
}

void KeyedTable::remove(const Version& keys) {
  if (keys.rows() == 0) return;
  const std::string range = range_of(keys);
  const std::string match = fmt("JOIN ({}) AS b ON {}", build_.scan(keys), same_key(build_));
  const Version before = std::exchange(version_, {version_.schema});
  for (const engine::Part& part : before.parts) {
    const std::string rows = build_.scan(before.with({part}));
    const std::int64_t hits =
        std::stoll(*build_
                        .ask(fmt("SELECT count(*)::VARCHAR FROM (FROM ({}) WHERE {} AND {}) AS a SEMI {}", rows,
                                 is_current_, range, match))
                        .at(0)
                        .at(0));
    if (hits == 0) {
      add(before.with({part}));
    } else if (hits < part.rows) {
      add_in_key_ranges(fmt("FROM (FROM ({0}) WHERE {1}) AS a ANTI {2} UNION ALL FROM ({0}) WHERE NOT ({1})", rows,
                            is_current_, match),
                        part.rows - hits);
    }
  }
}

// A large part is cut only once a batch has touched it, so that a first build and a table that only grows pay nothing.
void KeyedTable::add_in_key_ranges(const std::string& rows, std::int64_t count) {
  const std::int64_t pieces = std::min(count / kFullPartRows, kMostPieces);
  if (!leader_ || pieces < 2) return add(build_.write_as(version_.schema, rows));
  const std::string name = quote_name(leader_->name);
  std::vector<std::string> fractions;
  for (std::int64_t i = 1; i < pieces; ++i) fractions.push_back(fmt("{} / {}", i, pieces));
  std::string lower_bound = "true";
  for (const engine::TextRow& bound : build_.ask(fmt(
           "SELECT unnest(quantile_disc({0}, [{1}]))::VARCHAR FROM (SELECT {0} FROM ({2}) WHERE hash({0}) % 64 = 0)",
           name, join(fractions), rows))) {
    if (bound[0]->contains('\0')) continue;
    const std::string value = literal(*bound[0], *leader_);
    add(build_.write_as(version_.schema, fmt("FROM ({}) WHERE {} AND {} < {}", rows, lower_bound, name, value)));
    lower_bound = fmt("{} >= {}", name, value);
  }
  add(build_.write_as(version_.schema, fmt("FROM ({}) WHERE {} OR {} IS NULL", rows, lower_bound, name)));
}

void KeyedTable::add(const Version& rows) {
  if (rows.rows() == 0) return;
  version_.schema = rows.schema;
  version_.append(rows);
}

Update KeyedTable::finish(std::string remark) {
  const Version* past = build_.current;
  Update update{.action = past != nullptr ? store::Action::Incremental : store::Action::Computed,
                .remark = std::move(remark),
                .grows = true};
  if (past != nullptr && past->content() == version_.content()) {
    update.version = *past;
    return update;
  }
  version_ = compacted(build_, version_);
  update.version = empty() ? build_.write_as(version_.schema, all()) : version_;
  return update;
}

}  // namespace headrace::refresh
