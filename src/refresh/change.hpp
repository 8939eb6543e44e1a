#pragma once

#include <vector>

#include "engine/version.hpp"

namespace headrace::refresh {

/// How one version of a table became another, as parts. Removed rows are read from the parts that held them.
struct Change {
  std::vector<engine::Part> added;
  std::vector<engine::Part> removed;

  [[nodiscard]] bool empty() const { return rows() == 0; }
  [[nodiscard]] std::int64_t rows() const;
};

/// Equal for two parts of a table only if they hold the same rows.
Digest identity_of(const engine::Part& part, const engine::Version& version);

/// The versions have one schema. Parts that were only compacted into one are no change.
Change change_between(const engine::Version& before, const engine::Version& after);

}  // namespace headrace::refresh
