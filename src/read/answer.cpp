#include "read/answer.hpp"

#include "base/files.hpp"
#include "base/fmt.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "engine/part_writer.hpp"
#include "read/layouts.hpp"

namespace headrace::read {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

Spelling spelling_of(duckdb_logical_type type) {
  switch (duckdb_get_type_id(type)) {
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UTINYINT:
    case DUCKDB_TYPE_USMALLINT:
    case DUCKDB_TYPE_UINTEGER:
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_UHUGEINT:
    case DUCKDB_TYPE_BIGNUM:
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DOUBLE:
    case DUCKDB_TYPE_DECIMAL:
      return Spelling::Number;
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_ARRAY:
    case DUCKDB_TYPE_STRUCT:
    case DUCKDB_TYPE_MAP:
      return Spelling::Json;
    default:
      return Spelling::Text;
  }
}

void write_parquet(engine::Connection& connection, const std::string& sql, const Output& output) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "answer.parquet";
  write_part(connection, {.sql = sql, .ordered = true}, file);
  read_blocks(file, output);
}

}  // namespace

void write_answer(engine::Connection& connection, const std::string& sql, Format format, const Origin& origin,
                  const Output& output) {
  if (format == Format::Parquet) return write_parquet(connection, sql, output);

  std::vector<AnswerColumn> columns;
  std::vector<std::string> casts;
  const engine::Statement bound = connection.prepare(sql);
  const std::vector<engine::Type> types = bound.types();
  for (std::string& name : bound.names()) {
    const Spelling spelling = spelling_of(types[columns.size()].get());
    columns.push_back({std::move(name), spelling});
    const bool as_json = format == Format::Json && spelling == Spelling::Json;
    casts.push_back(as_json ? fmt("to_json(#{})::VARCHAR", columns.size()) : fmt("#{}::VARCHAR", columns.size()));
  }
  engine::Statement statement = connection.prepare(fmt("SELECT {} FROM {}", join(casts), engine::enclosed(sql)));
  engine::Result result = statement.stream();

  std::string out;
  const auto layout = format == Format::Csv    ? begin_csv(columns, out)
                      : format == Format::Json ? begin_json(columns, origin, out)
                                               : begin_table(columns);
  std::vector<std::optional<std::string_view>> cells(columns.size());
  while (const engine::Chunk chunk = result.next()) {
    for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk.get()); ++row) {
      for (idx_t column = 0; column < cells.size(); ++column) cells[column] = engine::text_at(chunk, column, row);
      layout->row(cells, out);
    }
    if (out.size() >= kPieceBytes) {
      output(out);
      out.clear();
    }
  }
  layout->end(out);
  output(out);
}

}  // namespace headrace::read
