#pragma once

#include <optional>
#include <vector>

#include "base/time.hpp"
#include "engine/version.hpp"
#include "project/definition.hpp"

namespace headrace::checks {

/// All that is wrong with the contracts of the nodes whose columns are known, as far as that shows without rows.
std::vector<Problem> validate_contracts(engine::Engine& engine, const project::Definition& definition,
                                        const std::vector<std::optional<engine::Schema>>& schemas, Timestamp now);

}  // namespace headrace::checks
