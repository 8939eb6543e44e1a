#pragma once

#include <vector>

#include "engine/version.hpp"

namespace headrace::engine {

/// How one version of a table became another, as parts. Removed rows are read from the parts that held them. A part
/// whose deletion list changed is on both sides, so some rows may be too.
struct Change {
  std::vector<Part> added;
  std::vector<Part> removed;

  [[nodiscard]] bool empty() const { return rows() == 0; }
  [[nodiscard]] std::int64_t rows() const;
};

/// Equal for two parts of a table only if they hold the same rows.
Digest identity_of(const Part& part, const Version& version);

/// The versions have one schema. Parts that were only compacted into one are no change.
Change change_between(const Version& before, const Version& after);

}  // namespace headrace::engine
