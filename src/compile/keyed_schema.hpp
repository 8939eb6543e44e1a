#pragma once

#include "engine/version.hpp"
#include "project/header.hpp"

namespace headrace::compile {

inline constexpr const char* kValidFrom = "valid_from";
inline constexpr const char* kValidTo = "valid_to";

/// The columns of a merge or history table: its query's, then those that only its `past` has, then a history's two
/// times. `past` is empty if it has none.
engine::Schema keyed_schema(const project::Header& header, const engine::Schema& query, const engine::Schema& past);

}  // namespace headrace::compile
