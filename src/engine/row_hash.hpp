#pragma once

#include <cstdint>

#include "base/digest.hpp"
#include "engine/handles.hpp"

namespace headrace::engine {

/// Values that Parquet's usual encodings would lose.
struct Hazards {
  /// A dictionary takes 0.0 and -0.0 for one value.
  bool negative_zero = false;
  /// A HUGEINT does not fit its usual stand-in, BIGINT.
  bool wide_integer = false;

  bool operator==(const Hazards&) const = default;
};

/// What a bag of rows adds up to.
struct RowTotals {
  std::int64_t rows = 0;
  /// The wrapping sum of the rows' hashes. docs/storage.md gives the encoding that is hashed.
  Digest sum;
  /// About the memory that the rows take.
  std::int64_t bytes = 0;
  Hazards hazards;

  RowTotals& operator+=(const RowTotals& other);
};

/// Hashes the rows of a flat chunk, from column `first_column` on. `each` takes the hash of each row.
RowTotals hash_rows(duckdb_data_chunk chunk, idx_t first_column = 0, duckdb_uhugeint* each = nullptr);

}  // namespace headrace::engine
