#pragma once

#include <array>
#include <optional>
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

  /// If the cells are those of several files: the kinds that each spelling started with. One file's cells then do not
  /// rule a spelling out for another's.
  std::optional<std::array<std::uint8_t, 2>> pooled;
  /// In that case: some cell is a value under neither spelling.
  bool plain_text = false;

  /// With no cells yet, and only the kinds and spellings that the options leave open.
  static Profile under(const ReadingOptions& options);

  [[nodiscard]] bool fits(Spelling spelling) const { return as[spelling].kinds != 0; }
  [[nodiscard]] bool is_text() const { return has(as[0], trait::kValue) && (as[0].kinds | as[1].kinds) == 0; }
  [[nodiscard]] bool in_doubt() const {
    return two_readings && (pooled || (fits(kPointOrDayFirst) && fits(kCommaOrMonthFirst)));
  }
  /// Several files look like text together, and yet each may have values in a spelling of its own.
  [[nodiscard]] bool mixes_spellings() const { return pooled && is_text() && !plain_text; }

  /// Call it before any cell is added.
  void pool() { pooled = {as[0].kinds, as[1].kinds}; }

  /// Adds a cell that is not NULL.
  void add(std::string_view cell);
  /// The same for a trimmed cell that was already read.
  void add(std::string_view text, Spelling spelling, const Scalar& scalar);
  void add(const Profile& more);
};

}  // namespace headrace::sources
