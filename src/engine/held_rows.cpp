#include "engine/held_rows.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::engine {
namespace {

using Held = std::shared_ptr<const HeldRows>;

struct Cursor {
  std::vector<idx_t> columns;
  std::size_t next_chunk = 0;
};

template <class T>
void destroy(void* object) {
  std::default_delete<T>()(static_cast<T*>(object));
}

void bind(duckdb_bind_info info) {
  const Value key(duckdb_bind_get_parameter(info, 0));
  auto& registry = *static_cast<Registry<const HeldRows>*>(duckdb_bind_get_extra_info(info));
  const Held rows = duckdb_is_null_value(key.get()) ? nullptr : registry.find(take_text(duckdb_get_varchar(key.get())));
  if (!rows) return duckdb_bind_set_error(info, "headrace_rows is for Headrace's own use");
  for (std::size_t i = 0; i < rows->names.size(); ++i) {
    duckdb_bind_add_result_column(info, rows->names[i].c_str(), rows->types[i].get());
  }
  duckdb_bind_set_cardinality(info, rows->totals.rows, true);
  duckdb_bind_set_bind_data(info, new Held(rows), destroy<Held>);
}

void start(duckdb_init_info info) {
  auto cursor = std::make_unique<Cursor>();
  for (idx_t i = 0; i < duckdb_init_get_column_count(info); ++i) {
    cursor->columns.push_back(duckdb_init_get_column_index(info, i));
  }
  duckdb_init_set_init_data(info, cursor.release(), destroy<Cursor>);
}

void scan(duckdb_function_info info, duckdb_data_chunk output) {
  const HeldRows& rows = **static_cast<Held*>(duckdb_function_get_bind_data(info));
  Cursor& cursor = *static_cast<Cursor*>(duckdb_function_get_init_data(info));
  if (cursor.next_chunk == rows.chunks.size()) return;
  duckdb_data_chunk chunk = rows.chunks[cursor.next_chunk++].get();
  for (idx_t i = 0; i < cursor.columns.size(); ++i) {
    // A query that needs no column asks for a virtual one, and never looks at it.
    if (cursor.columns[i] >= rows.types.size()) continue;
    duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                   duckdb_data_chunk_get_vector(chunk, cursor.columns[i]));
  }
  duckdb_data_chunk_set_size(output, duckdb_data_chunk_get_size(chunk));
}

void replace_table(duckdb_replacement_scan_info info, const char* table, void* registry) {
  const std::string key = lower(table);
  if (!static_cast<Registry<const HeldRows>*>(registry)->find(key)) return;
  duckdb_replacement_scan_set_function_name(info, "headrace_rows");
  duckdb_replacement_scan_add_parameter(info, Value(duckdb_create_varchar(key.c_str())).get());
}

}  // namespace

void register_held_rows(duckdb_database database, duckdb_connection connection, Registry<const HeldRows>& held) {
  const Handle<duckdb_table_function, duckdb_destroy_table_function> function(duckdb_create_table_function());
  duckdb_table_function_set_name(function.get(), "headrace_rows");
  duckdb_table_function_add_parameter(function.get(), Type(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)).get());
  duckdb_table_function_set_extra_info(function.get(), &held, nullptr);
  duckdb_table_function_set_bind(function.get(), bind);
  duckdb_table_function_set_init(function.get(), start);
  duckdb_table_function_set_function(function.get(), scan);
  duckdb_table_function_supports_projection_pushdown(function.get(), true);
  if (duckdb_register_table_function(connection, function.get()) == DuckDBError) {
    throw Error(Code::Internal, "cannot define headrace_rows");
  }
  duckdb_add_replacement_scan(database, replace_table, &held, nullptr);
}

std::shared_ptr<const HeldRows> hold_numbers(std::string name, std::span<const std::int64_t> numbers) {
  auto held = std::make_shared<HeldRows>();
  held->names.push_back(std::move(name));
  duckdb_logical_type type = held->types.emplace_back(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT)).get();
  for (const auto some : std::views::chunk(numbers, static_cast<std::ptrdiff_t>(duckdb_vector_size()))) {
    duckdb_data_chunk chunk = held->chunks.emplace_back(duckdb_create_data_chunk(&type, 1)).get();
    std::ranges::copy(some, static_cast<std::int64_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0))));
    duckdb_data_chunk_set_size(chunk, some.size());
  }
  held->totals.rows = std::ssize(numbers);
  return held;
}

std::string held_scan_sql(const std::string& key) {
  return fmt("FROM headrace_rows({})", quote_text(key));
}

}  // namespace headrace::engine
