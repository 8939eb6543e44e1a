#pragma once

#include <array>
#include <string_view>

#include "sources/reading_options.hpp"
#include "sources/scalar.hpp"

namespace headrace::sources {

/// What the cells of one column of one file could be, under each spelling.
struct Profile {
  std::array<Evidence, 2> as;
  /// Some cell is a value under both spellings, and not the same one; and some such cell has a comma.
  bool two_readings = false;
  bool comma = false;
  /// Some cell was not NULL, though it may have held only spaces.
  bool filled = false;

  /// With no cells yet, and only the kinds and spellings that the options leave open.
  static Profile under(const ReadingOptions& options);

  [[nodiscard]] bool fits(Spelling spelling) const { return as[spelling].kinds != 0; }
  [[nodiscard]] bool is_text() const { return has(as[0], trait::kValue) && (as[0].kinds | as[1].kinds) == 0; }
  [[nodiscard]] bool in_doubt() const { return two_readings && as[0].kinds != 0 && as[1].kinds != 0; }

  /// Adds a cell that is not NULL.
  void add(std::string_view cell);
  /// The same for a trimmed cell that was already read.
  void add(std::string_view text, Spelling spelling, const Scalar& scalar);
  void add(const Profile& more);
};

}  // namespace headrace::sources
