#include "engine/row_sink.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "engine/quote.hpp"

namespace headrace::engine {
namespace {

void add_to_sink(Registry<RowSink>& sinks, duckdb_data_chunk input) {
  duckdb_vector keys = duckdb_data_chunk_get_vector(input, 0);
  const auto* key = static_cast<const duckdb_string_t*>(duckdb_vector_get_data(keys));
  const auto sink = is_valid(duckdb_vector_get_validity(keys), 0) ? sinks.find(std::string(text_of(*key))) : nullptr;
  if (!sink) throw Error(Code::SqlError, "headrace_hash is for Headrace's own use");

  const RowTotals totals = hash_rows(input, 1);
  const std::scoped_lock lock(sink->mutex);
  sink->totals += totals;
  if ((totals.hazards.negative_zero && !sink->tolerated.negative_zero) ||
      (totals.hazards.wide_integer && !sink->tolerated.wide_integer)) {
    throw Error(Code::Internal, "a value needs another encoding");
  }
}

void hash_function(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const idx_t rows = duckdb_data_chunk_get_size(input);
  if (rows == 0) return;
  try {
    add_to_sink(*static_cast<Registry<RowSink>*>(duckdb_scalar_function_get_extra_info(info)), input);
    std::fill_n(static_cast<bool*>(duckdb_vector_get_data(output)), rows, true);
  } catch (const std::exception& error) {
    duckdb_scalar_function_set_error(info, error.what());
  }
}

}  // namespace

void register_row_sinks(duckdb_connection connection, Registry<RowSink>& sinks) {
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> function(duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), "headrace_hash");
  duckdb_scalar_function_add_parameter(function.get(), Type(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)).get());
  duckdb_scalar_function_set_varargs(function.get(), Type(duckdb_create_logical_type(DUCKDB_TYPE_ANY)).get());
  duckdb_scalar_function_set_return_type(function.get(), Type(duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN)).get());
  duckdb_scalar_function_set_special_handling(function.get());
  duckdb_scalar_function_set_volatile(function.get());
  duckdb_scalar_function_set_extra_info(function.get(), &sinks, nullptr);
  duckdb_scalar_function_set_function(function.get(), hash_function);
  if (duckdb_register_scalar_function(connection, function.get()) == DuckDBError) {
    throw Error(Code::Internal, "cannot define headrace_hash");
  }
}

std::string hash_call(const Registry<RowSink>::Loan& sink, std::size_t columns) {
  std::string call = "headrace_hash(" + quote_text(sink.key());
  for (std::size_t i = 1; i <= columns; ++i) call += fmt(", #{}", i);
  return call + ")";
}

RowTotals total_rows(Connection& connection, const std::string& query, std::size_t columns) {
  const auto sink = std::make_shared<RowSink>(Hazards{true, true});
  const Registry<RowSink>::Loan loan(connection.engine().row_sinks(), sink);
  connection.execute(fmt("SELECT bool_and({}) FROM {}", hash_call(loan, columns), enclosed(query)));
  return sink->totals;
}

}  // namespace headrace::engine
