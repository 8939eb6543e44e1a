#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/digest.hpp"
#include "engine/version.hpp"

namespace headrace::store {

/// One file whose rows a source holds.
struct LandedFile {
  /// Relative to the project, unless the source's path is absolute.
  std::string path;
  /// Of the file's bytes when it landed.
  Digest digest;
  /// The index of its part in the version. Nothing for a file with no rows.
  std::optional<std::uint32_t> part;

  auto fields(this auto& self) { return std::tie(self.path, self.digest, self.part); }
};

/// One state of a source: its version, and what the next landing needs in order to read only what changed.
struct Landing {
  engine::Version version;
  /// Of the declaration that it landed under.
  Digest settings;
  /// In order of path.
  std::vector<LandedFile> files;
  /// The least and greatest `time_column` among the rows that this landing added or removed, as DuckDB spells them.
  std::string earliest;
  std::string latest;

  auto fields(this auto& self) { return std::tie(self.version, self.settings, self.files, self.earliest, self.latest); }
};

}  // namespace headrace::store
