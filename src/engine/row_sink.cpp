#include "engine/row_sink.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "base/text.hpp"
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

void row_hash_function(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  try {
    hash_rows(input, 0, static_cast<duckdb_uhugeint*>(duckdb_vector_get_data(output)));
  } catch (const std::exception& error) {
    duckdb_scalar_function_set_error(info, error.what());
  }
}

/// A function of any columns. With `sinks`, a key comes first.
void define(duckdb_connection connection, const char* name, duckdb_type result, duckdb_scalar_function_t body,
            Registry<RowSink>* sinks) {
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> function(duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), name);
  if (sinks != nullptr) {
    duckdb_scalar_function_add_parameter(function.get(), Type(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)).get());
    duckdb_scalar_function_set_extra_info(function.get(), sinks, nullptr);
  }
  duckdb_scalar_function_set_varargs(function.get(), Type(duckdb_create_logical_type(DUCKDB_TYPE_ANY)).get());
  duckdb_scalar_function_set_return_type(function.get(), Type(duckdb_create_logical_type(result)).get());
  duckdb_scalar_function_set_special_handling(function.get());
  duckdb_scalar_function_set_volatile(function.get());
  duckdb_scalar_function_set_function(function.get(), body);
  if (duckdb_register_scalar_function(connection, function.get()) == DuckDBError)
    throw Error(Code::Internal, fmt("cannot define {}", name));
}

}  // namespace

void register_row_sinks(duckdb_connection connection, Registry<RowSink>& sinks) {
  define(connection, "headrace_hash", DUCKDB_TYPE_BOOLEAN, hash_function, &sinks);
  define(connection, "headrace_row_hash", DUCKDB_TYPE_UHUGEINT, row_hash_function, nullptr);
}

std::string row_hash_call(const Schema& schema) {
  std::vector<std::string> names = names_of(schema);
  std::ranges::transform(names, names.begin(), quote_name);
  return fmt("headrace_row_hash({})", join(names));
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
