#include "sources/cell_functions.hpp"

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "engine/quote.hpp"

namespace headrace::sources {
namespace {

using Yield = Conversion::Yield;

struct Function {
  const char* name;
  duckdb_type result;
};

/// In the order of `Yield`.
constexpr std::array<Function, 9> kFunctions{{
    {"headrace_judge", DUCKDB_TYPE_BOOLEAN},
    {"headrace_boolean", DUCKDB_TYPE_BOOLEAN},
    {"headrace_integer", DUCKDB_TYPE_BIGINT},
    {"headrace_double", DUCKDB_TYPE_DOUBLE},
    {"headrace_date", DUCKDB_TYPE_DATE},
    {"headrace_timestamp", DUCKDB_TYPE_TIMESTAMP},
    {"headrace_instant", DUCKDB_TYPE_TIMESTAMP_TZ},
    {"headrace_time", DUCKDB_TYPE_TIME},
    {"headrace_plain", DUCKDB_TYPE_VARCHAR},
}};

engine::Registry<CellTally>& tallies() {
  static engine::Registry<CellTally> registry;
  return registry;
}

struct Cells {
  const duckdb_string_t* texts;
  const std::uint64_t* validity;
  idx_t count;
};

/// Most cells of most files are short whole numbers with nothing to judge but their length.
bool read_short_integer(std::string_view text, std::int64_t& value, std::size_t& most_digits) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > 15 || (text[0] == '0' && (negative || text.size() > 1))) return false;
  std::int64_t sum = 0;
  for (const char c : text) {
    if (!is_digit(c)) return false;
    sum = (sum * 10) + (c - '0');
  }
  value = negative ? -sum : sum;
  most_digits = std::max(most_digits, text.size());
  return true;
}

void put(Yield yield, const Scalar& scalar, void* values, idx_t row) {
  switch (yield) {
    case Yield::Boolean:
      static_cast<bool*>(values)[row] = scalar.integer != 0;
      break;
    case Yield::Double:
      static_cast<double*>(values)[row] = scalar.real;
      break;
    case Yield::Date:
      static_cast<std::int32_t*>(values)[row] = static_cast<std::int32_t>(scalar.integer / 86'400'000'000);
      break;
    default:
      static_cast<std::int64_t*>(values)[row] = scalar.integer;
  }
}

/// Returns whether every cell fitted.
bool convert(const Conversion& conversion, const Cells& cells, duckdb_vector output, Profile& profile) {
  void* values = duckdb_vector_get_data(output);
  duckdb_vector_ensure_validity_writable(output);
  std::uint64_t* validity = duckdb_vector_get_validity(output);
  std::fill_n(validity, (cells.count + 63) / 64, ~std::uint64_t{0});
  const Yield yield = conversion.yield;
  bool fitted = true;
  std::size_t most_digits = 0;
  std::string plain;
  for (idx_t row = 0; row < cells.count; ++row) {
    std::string_view text;
    if (engine::is_valid(cells.validity, row)) {
      profile.filled = true;
      text = engine::text_of(cells.texts[row]);
      if (yield == Yield::Integer && read_short_integer(text, static_cast<std::int64_t*>(values)[row], most_digits))
        continue;
      text = trimmed(text);
    }
    if (!text.empty()) {
      Scalar scalar = conversion.read(text, yield == Yield::Plain ? &plain : nullptr);
      profile.add(text, conversion.spelling, scalar);
      if (conversion.accepts(scalar)) {
        if (yield == Yield::Plain) {
          duckdb_vector_assign_string_element_len(output, row, plain.data(), plain.size());
        } else {
          put(yield, scalar, values, row);
        }
        continue;
      }
      fitted = false;
    }
    validity[row / 64] &= ~(std::uint64_t{1} << (row % 64));
  }
  if (most_digits > 0) {
    for (Evidence& evidence : profile.as)
      add(evidence, {kind::kNumber, trait::kValue, static_cast<std::uint8_t>(most_digits)});
  }
  return fitted;
}

void read_cells(duckdb_data_chunk input, duckdb_vector output) {
  duckdb_vector keys = duckdb_data_chunk_get_vector(input, 0);
  const auto* key = static_cast<const duckdb_string_t*>(duckdb_vector_get_data(keys));
  const auto tally = engine::is_valid(duckdb_vector_get_validity(keys), 0)
                         ? tallies().find(std::string(engine::text_of(*key)))
                         : nullptr;
  const engine::Type result(duckdb_vector_get_column_type(output));
  if (!tally || duckdb_get_type_id(result.get()) != kFunctions[std::to_underlying(tally->conversion.yield)].result) {
    throw Error(Code::SqlError, "this function is for Headrace's own use");
  }
  duckdb_vector texts = duckdb_data_chunk_get_vector(input, 1);
  const Cells cells{static_cast<const duckdb_string_t*>(duckdb_vector_get_data(texts)),
                    duckdb_vector_get_validity(texts), duckdb_data_chunk_get_size(input)};

  std::unique_lock lock(tally->mutex);
  Profile profile = tally->profile;
  lock.unlock();
  bool fitted = true;
  if (tally->conversion.yield == Yield::Nothing) {
    for (idx_t row = 0; row < cells.count && !profile.is_text(); ++row) {
      if (engine::is_valid(cells.validity, row)) profile.add(engine::text_of(cells.texts[row]));
    }
    std::fill_n(static_cast<bool*>(duckdb_vector_get_data(output)), cells.count, true);
  } else {
    fitted = convert(tally->conversion, cells, output, profile);
  }
  lock.lock();
  tally->profile.add(profile);
  tally->misfit |= !fitted;
}

void cell_function(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  try {
    if (duckdb_data_chunk_get_size(input) > 0) read_cells(input, output);
  } catch (const std::exception& error) {
    duckdb_scalar_function_set_error(info, error.what());
  }
}

bool are_defined(engine::Connection& connection) {
  duckdb_prepared_statement raw = nullptr;
  // The qualified name keeps DuckDB from searching every catalog for a suggestion.
  const duckdb_state state = duckdb_prepare(connection.raw(), "SELECT system.main.headrace_plain('', '')", &raw);
  duckdb_destroy_prepare(&raw);
  return state == DuckDBSuccess;
}

}  // namespace

void define_cell_functions(engine::Connection& connection) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (are_defined(connection)) return;
  const engine::Type varchar(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
  for (const auto& [name, result] : kFunctions) {
    const engine::Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
        duckdb_create_scalar_function());
    duckdb_scalar_function_set_name(function.get(), name);
    duckdb_scalar_function_add_parameter(function.get(), varchar.get());
    duckdb_scalar_function_add_parameter(function.get(), varchar.get());
    duckdb_scalar_function_set_return_type(function.get(), engine::Type(duckdb_create_logical_type(result)).get());
    duckdb_scalar_function_set_special_handling(function.get());
    duckdb_scalar_function_set_volatile(function.get());
    duckdb_scalar_function_set_function(function.get(), cell_function);
    if (duckdb_register_scalar_function(connection.raw(), function.get()) == DuckDBError) {
      throw Error(Code::Internal, fmt("cannot define {}", name));
    }
  }
}

CellReader::CellReader(const Conversion& conversion, const Profile& start)
    : tally_(std::make_shared<CellTally>(conversion)), loan_(tallies(), tally_) {
  tally_->profile = start;
}

std::string CellReader::call(const std::string& text) const {
  return fmt("{}({}, {})", kFunctions[std::to_underlying(tally_->conversion.yield)].name,
             engine::quote_text(loan_.key()), text);
}

}  // namespace headrace::sources
