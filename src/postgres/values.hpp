#pragma once

#include <bit>
#include <cstring>
#include <string_view>

#include "engine/handles.hpp"
#include "postgres/columns.hpp"

namespace headrace::postgres {

[[noreturn]] void fail_on_framing();

/// Takes a big-endian integer off the front of the bytes.
template <class Integer>
Integer take(std::string_view& bytes) {
  if (bytes.size() < sizeof(Integer)) fail_on_framing();
  Integer value = 0;
  std::memcpy(&value, &bytes.front(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return std::endian::native == std::endian::big ? value : std::byteswap(value);
}

/// The type of the vectors that `put_field` fills.
engine::Type vector_type(const Column& column);

/// A vector, with the address of its values.
struct Target {
  duckdb_vector vector = nullptr;
  void* values = nullptr;
};

/// Takes one field in PostgreSQL's binary form, with its length, off the front of the bytes, and sets the row to it.
/// Throws `UnsupportedType`, naming the column, for a value that the column's type cannot hold exactly.
void put_field(const Column& column, std::string_view& bytes, Target target, idx_t row);

}  // namespace headrace::postgres
