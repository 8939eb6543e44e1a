#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/source.hpp"
#include "store/landing.hpp"

namespace headrace::sources {

/// One file of a landing, with its part and that part's columns at hand.
struct Piece {
  std::string path;
  Digest digest;
  std::optional<engine::Part> part;
  store::Shape shape;
  /// As in `LandedFile`. They count only for local files.
  std::int64_t rows = 0;
  std::int64_t first_row = 0;
};

using Pieces = std::vector<Piece>;

Piece piece_of(const store::Landing& landing, const store::LandedFile& file);
Pieces pieces_of(const store::Landing& landing);

/// Gives a landing that has its schema, and no files yet, these files and their parts.
void assemble(const project::Source& source, const Pieces& pieces, store::Landing& landing);

/// The parts of `version` whose files `other` does not have. Unlike in a `Change`, a copy of the same rows counts.
std::vector<engine::Part> parts_beyond(const engine::Version& version, const engine::Version& other);

/// Adds the step from `last` to the landing's counts. `moved` of its rows only went from one part to another.
void count_rows(const store::Landing* last, store::Landing& landing, std::int64_t moved);

}  // namespace headrace::sources
