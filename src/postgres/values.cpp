#include "postgres/values.hpp"

#include <utility>

#include <array>
#include <limits>

#include "base/fmt.hpp"

namespace headrace::postgres {
namespace {

__extension__ using Wide = __int128;

/// From 1970, where DuckDB counts from, to 2000, where PostgreSQL does.
constexpr std::int32_t kEpochDays = 10'957;
constexpr std::int64_t kEpochMicros = kEpochDays * 86'400'000'000;

constexpr auto kPowersOfTen = [] {
  std::array<Wide, 39> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

[[noreturn]] void refuse(const Column& column, std::string_view what) {
  const std::string_view others = column.form == Form::Numeric && !column.list ? ", a wider decimal, or double" : "";
  throw Error(Code::UnsupportedType,
              fmt("column '{}' holds {}, which {} cannot hold exactly; under `columns`, declare it as varchar{}",
                  column.name, what, column.type, others));
}

/// Both spell infinity as the largest number. Only the negative one differs.
template <class Integer>
Integer since_1970(const Column& column, Integer value, Integer epoch) {
  constexpr Integer kLargest = std::numeric_limits<Integer>::max();
  if (value == kLargest) return kLargest;
  if (value == -kLargest - 1) return -kLargest;
  if (value >= kLargest - epoch) refuse(column, "a time too far in the future");
  return value + epoch;
}

/// A numeric is digits of base 10,000, of which the first has the power `weight`.
Wide scaled(const Column& column, std::string_view bytes) {
  const int count = take<std::uint16_t>(bytes);
  const int weight = take<std::int16_t>(bytes);
  const auto sign = take<std::uint16_t>(bytes);
  take<std::uint16_t>(bytes);
  if (sign != 0 && sign != 0x4000) refuse(column, "NaN or an infinity");
  Wide sum = 0;
  for (int i = 0; i < count; ++i) {
    int digit = take<std::int16_t>(bytes);
    int power = (4 * (weight - i)) + column.scale;
    if (digit == 0) continue;
    for (; power < 0; ++power, digit /= 10) {
      if (digit % 10 != 0) refuse(column, fmt("a number with more than {} decimals", column.scale));
    }
    const int room = column.width - power;
    if (room <= 0 || digit >= kPowersOfTen[room]) refuse(column, "too large a number");
    sum += digit * kPowersOfTen[power];
  }
  return sign == 0 ? sum : -sum;
}

template <class Value>
void set(Target target, idx_t row, Value value) {
  static_cast<Value*>(target.values)[row] = value;
}

void put_decimal(const Column& column, Wide value, Target target, idx_t row) {
  if (column.width <= 4) return set(target, row, static_cast<std::int16_t>(value));
  if (column.width <= 9) return set(target, row, static_cast<std::int32_t>(value));
  if (column.width <= 18) return set(target, row, static_cast<std::int64_t>(value));
  set(target, row, duckdb_hugeint{static_cast<std::uint64_t>(value), static_cast<std::int64_t>(value >> 64)});
}

void put_value(const Column& column, std::string_view bytes, Target target, idx_t row) {
  switch (column.form) {
    case Form::Boolean:
      return set(target, row, take<std::uint8_t>(bytes) != 0);
    case Form::Int2:
      return set(target, row, take<std::int16_t>(bytes));
    case Form::Int4:
    case Form::Float4:
      return set(target, row, take<std::int32_t>(bytes));
    case Form::Int8:
    case Form::Float8:
    case Form::Time:
      return set(target, row, take<std::int64_t>(bytes));
    case Form::Numeric:
      return put_decimal(column, scaled(column, bytes), target, row);
    case Form::Text:
    case Form::Bytes:
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length goes with it
      return duckdb_vector_assign_string_element_len(target.vector, row, bytes.data(), bytes.size());
    case Form::Uuid: {
      // DuckDB flips the first bit, so that signed order is the order of the text.
      const auto high = static_cast<std::int64_t>(take<std::uint64_t>(bytes) ^ (std::uint64_t{1} << 63));
      return set(target, row, duckdb_hugeint{take<std::uint64_t>(bytes), high});
    }
    case Form::Date:
      return set(target, row, since_1970(column, take<std::int32_t>(bytes), kEpochDays));
    case Form::Timestamp:
    case Form::Instant:
      return set(target, row, since_1970(column, take<std::int64_t>(bytes), kEpochMicros));
    case Form::Interval: {
      const auto micros = take<std::int64_t>(bytes);
      const auto days = take<std::int32_t>(bytes);
      using Limits = std::numeric_limits<std::int64_t>;
      if (micros == Limits::max() || micros == Limits::min()) refuse(column, "an infinite interval");
      return set(target, row, duckdb_interval{take<std::int32_t>(bytes), days, micros});
    }
  }
}

/// Nothing for NULL, which it sets.
std::optional<std::string_view> take_value(std::string_view& bytes, Target target, idx_t row) {
  const auto size = take<std::int32_t>(bytes);
  if (size < 0) {
    duckdb_vector_ensure_validity_writable(target.vector);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(target.vector), row);
    return std::nullopt;
  }
  if (std::ssize(bytes) < size) fail_on_framing();
  const std::string_view value = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return value;
}

void put_list(const Column& column, std::string_view bytes, Target target, idx_t row) {
  const auto dimensions = take<std::int32_t>(bytes);
  take<std::int64_t>(bytes);
  if (dimensions > 1) refuse(column, "an array of several dimensions");
  const idx_t length = dimensions == 0 ? 0 : take<std::uint32_t>(bytes);
  if (dimensions == 1 && take<std::int32_t>(bytes) != 1) refuse(column, "an array that does not start at 1");
  if (length > bytes.size()) fail_on_framing();

  const idx_t first = duckdb_list_vector_get_size(target.vector);
  duckdb_list_vector_reserve(target.vector, first + length);
  duckdb_list_vector_set_size(target.vector, first + length);
  set(target, row, duckdb_list_entry{first, length});
  duckdb_vector child = duckdb_list_vector_get_child(target.vector);
  const Target elements{child, duckdb_vector_get_data(child)};
  for (idx_t i = first; i < first + length; ++i) {
    if (const auto value = take_value(bytes, elements, i)) put_value(column, *value, elements, i);
  }
}

}  // namespace

void fail_on_framing() {
  throw Error(Code::SourceMalformed, "the server's rows are not in PostgreSQL's binary format");
}

engine::Type vector_type(const Column& column) {
  // In the order of `Form`.
  constexpr std::array kTypes{DUCKDB_TYPE_BOOLEAN,   DUCKDB_TYPE_SMALLINT,     DUCKDB_TYPE_INTEGER, DUCKDB_TYPE_BIGINT,
                              DUCKDB_TYPE_FLOAT,     DUCKDB_TYPE_DOUBLE,       DUCKDB_TYPE_DECIMAL, DUCKDB_TYPE_VARCHAR,
                              DUCKDB_TYPE_BLOB,      DUCKDB_TYPE_UUID,         DUCKDB_TYPE_DATE,    DUCKDB_TYPE_TIME,
                              DUCKDB_TYPE_TIMESTAMP, DUCKDB_TYPE_TIMESTAMP_TZ, DUCKDB_TYPE_INTERVAL};
  engine::Type type(column.form == Form::Numeric ? duckdb_create_decimal_type(column.width, column.scale)
                                                 : duckdb_create_logical_type(kTypes[std::to_underlying(column.form)]));
  return column.list ? engine::Type(duckdb_create_list_type(type.get())) : std::move(type);
}

void put_field(const Column& column, std::string_view& bytes, Target target, idx_t row) {
  if (const auto value = take_value(bytes, target, row))
    column.list ? put_list(column, *value, target, row) : put_value(column, *value, target, row);
}

}  // namespace headrace::postgres
