#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "delta/log.hpp"
#include "engine/engine.hpp"
#include "engine/version.hpp"

namespace headrace::delta {

struct DataFile {
  /// Relative to the table, or absolute.
  std::string path;
  std::int64_t bytes = 0;
  /// By the column's name in lower case. The empty text is NULL.
  std::map<std::string, std::string> partition_values;
  /// Of all that the log says about its rows.
  Digest identity;
};

/// One version of a table.
struct Snapshot {
  /// With types as DuckDB takes them in a cast.
  engine::Schema schema;
  std::vector<std::string> partition_columns;
  /// In order of path.
  std::vector<DataFile> files;
};

/// Replays the log. Opens the engine only for a checkpoint. Throws `SourceUnsupported`, naming the feature, for a table
/// that needs more than is understood here, and `SourceMalformed` for a log that breaks the protocol.
Snapshot read_snapshot(const Segment& segment, engine::Engine& engine);

}  // namespace headrace::delta
