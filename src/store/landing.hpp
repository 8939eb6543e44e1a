#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/digest.hpp"
#include "engine/version.hpp"

namespace headrace::store {

/// What some values written as text ask of a type. sources/evidence.hpp names the bits.
struct Evidence {
  /// The kinds that every value could be.
  std::uint8_t kinds = 0xff;
  /// What any value showed.
  std::uint16_t traits = 0;
  /// The most digits before and after the point.
  std::uint8_t whole_digits = 0;
  std::uint8_t scale = 0;

  auto fields(this auto& self) { return std::tie(self.kinds, self.traits, self.whole_digits, self.scale); }
};

/// All that a source has seen of a column of text files, so that its type does not drift.
struct JudgedColumn {
  std::string name;
  Evidence evidence;
  /// The spellings of dates or numbers that some file proved, and that some file was read in without proof.
  std::uint8_t proven = 0;
  std::uint8_t assumed = 0;
  /// The fields of a JSON object, or the one element of a list.
  std::vector<JudgedColumn> members;

  auto fields(this auto& self) { return std::tie(self.name, self.evidence, self.proven, self.assumed, self.members); }
};

/// A column as one part holds it.
struct PartColumn {
  engine::Column column;
  /// Its type was judged from text, rather than declared or brought by a Parquet file.
  bool judged = false;
  /// It is known to hold only NULL.
  bool empty = false;
  /// The file has it. Otherwise it only fills the part out to the source's columns.
  bool own = true;
  /// It is in the path of a file left in place, not in the file.
  bool partition = false;

  bool operator==(const PartColumn&) const = default;
  auto fields(this auto& self) { return std::tie(self.column, self.judged, self.empty, self.own, self.partition); }
};

using Shape = std::vector<PartColumn>;

/// One file whose rows a source holds.
struct LandedFile {
  /// Relative to the project, unless the source's path is absolute.
  std::string path;
  /// Of the file's bytes when it landed.
  Digest digest;
  /// The index of its part in the version. Nothing for a file with no columns.
  std::optional<std::uint32_t> part;
  /// The index of its part's columns in `Landing::shapes`.
  std::uint32_t shape = 0;
  /// How many of the part's rows are its own, and where they start. Small files share a part.
  std::int64_t rows = 0;
  std::int64_t first_row = 0;

  auto fields(this auto& self) {
    return std::tie(self.path, self.digest, self.part, self.shape, self.rows, self.first_row);
  }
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
  /// The source's `paths` at the time.
  std::vector<std::string> paths;
  /// Each is here once, however many parts have it.
  std::vector<Shape> shapes;
  std::vector<JudgedColumn> judged;
  /// Counted over all landings so far. Rows that only moved to another part are in neither.
  std::int64_t rows_added = 0;
  std::int64_t rows_removed = 0;
  /// Where the next fetch goes on: a record that remote/cursor.hpp defines. Empty for local files.
  std::string cursor;

  auto fields(this auto& self) {
    return std::tie(self.version, self.settings, self.files, self.earliest, self.latest, self.paths, self.shapes,
                    self.judged, self.rows_added, self.rows_removed, self.cursor);
  }
};

}  // namespace headrace::store
