#pragma once

#include <duckdb.h>

#include <memory>
#include <string>
#include <type_traits>

// Owners of DuckDB's C handles.
namespace headrace::engine {

template <class Raw, void (*Destroy)(Raw*)>
struct Destroyer {
  void operator()(Raw raw) const { Destroy(&raw); }
};

template <class Raw, void (*Destroy)(Raw*)>
using Handle = std::unique_ptr<std::remove_pointer_t<Raw>, Destroyer<Raw, Destroy>>;

using Chunk = Handle<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using Type = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
using Value = Handle<duckdb_value, duckdb_destroy_value>;

/// Takes over a string that DuckDB allocated. A null pointer gives the empty string.
inline std::string take_text(const char* text) {
  const std::unique_ptr<void, decltype(&duckdb_free)> owner(const_cast<char*>(text), duckdb_free);
  return text == nullptr ? "" : text;
}

inline bool is_valid(const std::uint64_t* validity, idx_t row) {
  return validity == nullptr || ((validity[row / 64] >> (row % 64)) & 1U) != 0;
}

inline std::string_view text_of(const duckdb_string_t& text) {
  const std::uint32_t length = text.value.inlined.length;
  return {length <= sizeof text.value.inlined.inlined ? text.value.inlined.inlined : text.value.pointer.ptr, length};
}

}  // namespace headrace::engine
