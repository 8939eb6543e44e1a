#pragma once

#include <cstdint>
#include <string>

#include "engine/connection.hpp"

// Proofs that a query's one column, of 64-bit integers and no NULL, repeats no value. They take a small share of the
// time and memory that grouping does. False means only that there is no proof, as when the memory limit is too low.
namespace headrace::checks {

/// With a bit for each BIGINT from `least` to `most`.
bool are_distinct_between(engine::Connection& connection, const std::string& query, std::int64_t least,
                          std::int64_t most);

/// For up to `rows` UBIGINTs that are spread evenly.
bool are_distinct_hashes(engine::Connection& connection, const std::string& query, std::int64_t rows);

/// Whether the first takes no more memory than the second.
bool is_dense(std::int64_t least, std::int64_t most, std::int64_t rows);

}  // namespace headrace::checks
