#include "checks/bitmap.hpp"

#include <algorithm>
#include <atomic>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/fmt.hpp"

namespace headrace::checks {
namespace {

constexpr std::uint64_t kMostBits = std::uint64_t{1} << 28;
constexpr std::uint64_t kMostBitsForARow = 64;

std::uint64_t distance(std::int64_t from, std::int64_t to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

struct Bitmap {
  std::int64_t least = 0;
  std::vector<std::atomic<std::uint64_t>> words;

  /// Returns whether all were new. Neighbours that share a word take one atomic step.
  bool add(std::span<const std::int64_t> values) {
    std::uint64_t word = 0;
    std::uint64_t bits = 0;
    std::uint64_t twice = 0;
    const auto flush = [&] { twice |= words[word].fetch_or(bits, std::memory_order_relaxed) & bits; };
    for (const std::int64_t value : values) {
      const std::uint64_t place = distance(least, value);
      if (place / 64 != word) {
        if (place / 64 >= words.size()) return false;
        flush();
        word = place / 64;
        bits = 0;
      }
      const std::uint64_t bit = std::uint64_t{1} << (place % 64);
      twice |= bits & bit;
      bits |= bit;
    }
    flush();
    return twice == 0;
  }
};

/// The engine keeps a function for as long as it lives, so the function must not keep the bitmap.
using Link = std::weak_ptr<Bitmap>;

void add_chunk(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const auto bitmap = static_cast<Link*>(duckdb_scalar_function_get_extra_info(info))->lock();
  const std::span values(static_cast<std::int64_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0))),
                         duckdb_data_chunk_get_size(input));
  std::fill_n(static_cast<bool*>(duckdb_vector_get_data(output)), values.size(), bitmap && bitmap->add(values));
}

}  // namespace

bool fits_a_bitmap(std::int64_t least, std::int64_t most, std::int64_t rows) {
  return distance(least, most) < std::min(kMostBits, kMostBitsForARow * rows);
}

bool are_distinct(engine::Connection& connection, const std::string& query, std::int64_t least, std::int64_t most) {
  static std::atomic<std::int64_t> count = 0;
  const std::string name = fmt("headrace_is_new_{}", ++count);
  const auto bitmap =
      std::make_shared<Bitmap>(least, std::vector<std::atomic<std::uint64_t>>(distance(least, most) / 64 + 1));

  const engine::Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), name.c_str());
  duckdb_scalar_function_add_parameter(function.get(),
                                       engine::Type(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT)).get());
  duckdb_scalar_function_set_return_type(function.get(),
                                         engine::Type(duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN)).get());
  duckdb_scalar_function_set_volatile(function.get());
  duckdb_scalar_function_set_extra_info(function.get(), new Link(bitmap),
                                        [](void* link) { delete static_cast<Link*>(link); });
  duckdb_scalar_function_set_function(function.get(), add_chunk);
  if (duckdb_register_scalar_function(connection.raw(), function.get()) == DuckDBError) return false;
  return connection.texts(fmt("SELECT bool_and({}(#1))::VARCHAR FROM ({})", name, query)).at(0).at(0) != "false";
}

}  // namespace headrace::checks
