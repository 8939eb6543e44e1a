#include "engine/part_writer.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"
#include "engine/row_sink.hpp"
#include "engine/types.hpp"

namespace headrace::engine {
namespace {

constexpr std::int64_t kMostHeldBytes = std::int64_t{4} << 20;

/// A third of DuckDB's default. Columns with more values gain little, and slow the write until it gives up on them.
constexpr std::int64_t kMostDictionaryEntries = 8192;

/// Null if the result turns out too large.
std::shared_ptr<const HeldRows> hold(BoundQuery& query) {
  auto held = std::make_shared<HeldRows>(query.statement().names(), query.statement().types());
  Result result = query.statement().stream();
  while (Chunk chunk = result.next()) {
    held->totals += hash_rows(chunk.get());
    if (held->totals.bytes > kMostHeldBytes) return nullptr;
    held->chunks.push_back(std::move(chunk));
  }
  return held;
}

/// The COPY that writes `rows`. `hash`, if any, is a condition that is evaluated once for each row. With none, `known`
/// is of all the rows.
std::string copy_sql(const BoundQuery& query, const std::string& rows, const std::string& hash, const RowTotals& known,
                     bool ordered, const fs::path& file) {
  const Hazards hazards = known.hazards;
  // Each column clears a table of this size first, which for a few rows costs more than writing them.
  const std::int64_t dictionary = hash.empty() ? std::min(known.rows, kMostDictionaryEntries) : kMostDictionaryEntries;
  const Schema& schema = query.schema();
  std::string source = rows;
  if (!hash.empty() || std::ranges::any_of(schema, &Column::encoded)) {
    std::vector<std::string> columns;
    for (std::size_t i = 0; i < schema.size(); ++i) {
      // In a WHERE clause the optimiser could move the hash below a join, where the rows are not the same.
      std::string value = i == 0 && !hash.empty() ? fmt("CASE WHEN {} THEN #1 END", hash) : fmt("#{}", i + 1);
      if (schema[i].encoded) {
        value = fmt("CAST({} AS {})", value, stored_type_sql(query.types()[i].get(), hazards.wide_integer));
      }
      columns.push_back(fmt("{} AS {}", value, quote_name(schema[i].name)));
    }
    source = fmt("SELECT {} FROM {}", join(columns), enclosed(rows));
  }
  return fmt(
      "COPY {} TO {} (FORMAT parquet, COMPRESSION snappy, USE_TMP_FILE false, PRESERVE_ORDER {}, DICTIONARY_SIZE_LIMIT "
      "{})",
      enclosed(source), quote_text(file.native()), ordered, hazards.negative_zero ? 0 : dictionary);
}

RowTotals copy_held(Connection& connection, const BoundQuery& query, const std::shared_ptr<const HeldRows>& held,
                    const fs::path& file) {
  const Registry<const HeldRows>::Loan loan(connection.engine().held_rows(), held);
  connection.execute(copy_sql(query, held_scan_sql(loan.key()), "", held->totals, true, file));
  return held->totals;
}

/// Starts with the compact encodings, and again with safer ones if a value needs them.
RowTotals copy_streamed(Connection& connection, const BoundQuery& query, bool ordered, const fs::path& file) {
  for (RowTotals seen;;) {
    const auto sink = std::make_shared<RowSink>(seen.hazards);
    const Registry<RowSink>::Loan loan(connection.engine().row_sinks(), sink);
    try {
      connection.execute(copy_sql(query, query.sql(), hash_call(loan, query.schema().size()), seen, ordered, file));
      return sink->totals;
    } catch (const Error&) {
      seen += sink->totals;
      if (seen.hazards == sink->tolerated) throw;
      fs::remove(file);
    }
  }
}

void read_back(Connection& connection, const BoundQuery& query, const Version& version, const fs::path& folder) {
  std::vector<std::string> fragile;
  for (std::size_t i = 0; i < version.schema.size(); ++i) {
    if (is_fragile(query.types()[i].get())) fragile.push_back(fmt("'{}'", version.schema[i].name));
  }
  if (fragile.empty()) return;
  try {
    if (total_rows(connection, scan_sql(version, folder), version.schema.size()).sum == version.parts[0].row_sum)
      return;
  } catch (const Error& error) {
    if (error.code() != Code::SqlError && error.code() != Code::SqlSyntax) throw;
  }
  throw Error(
      Code::UnsupportedType,
      fmt("column {} holds a value that cannot be stored exactly; cast it to another type", join(fragile, " or ")));
}

}  // namespace

Written write_part(Connection& connection, const Query& query, const fs::path& file) {
  BoundQuery bound(connection, query);
  try {
    const auto held = query.small && bound.can_be_held() ? hold(bound) : nullptr;
    const RowTotals totals =
        held ? copy_held(connection, bound, held, file) : copy_streamed(connection, bound, query.ordered, file);
    const Part part{file.filename(), static_cast<std::int64_t>(fs::file_size(file)), totals.rows, digest_of_file(file),
                    totals.sum};
    const Version version{bound.schema(), {part}, totals.hazards.wide_integer};
    read_back(connection, bound, version, file.parent_path());
    return {version, held};
  } catch (...) {
    std::error_code ignored;
    fs::remove(file, ignored);
    throw;
  }
}

}  // namespace headrace::engine
