#pragma once

#include <chrono>
#include <cstdint>
#include <set>
#include <vector>

#include "base/zone.hpp"
#include "project/config.hpp"
#include "store/run.hpp"

namespace headrace::store {

enum class Keep : std::uint8_t { Nothing, Record, Tables };

/// What to keep of each run. `runs` are newest first; those in `needed` are kept whole. Days are those of `zone`.
std::vector<Keep> apply_retention(const std::vector<Run>& runs, const std::set<RunId>& needed,
                                  const project::Retention& policy, Timestamp now, const Zone& zone);

}  // namespace headrace::store
