#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "store/landing.hpp"

// A column's type is a function of the evidence of its values, and evidence adds up in any order. That is why files
// give the same table whether they land together or one by one. The bits below are stored.
namespace headrace::sources {

using store::Evidence;
using store::JudgedColumn;

namespace kind {
inline constexpr std::uint8_t kBoolean = 1, kNumber = 2, kMoment = 4, kTime = 8, kObject = 16, kList = 32, kAny = 0xff;
}

namespace trait {
/// There was a value at all.
inline constexpr std::uint16_t kValue = 1;
/// A type would lose how it is written, as with 007, +49 or a whole number beyond BIGINT.
inline constexpr std::uint16_t kVerbatim = 2;
inline constexpr std::uint16_t kFraction = 4;
/// A DOUBLE would round it.
inline constexpr std::uint16_t kInexact = 8;
inline constexpr std::uint16_t kNotFinite = 16;
/// A date with a time of day; one with an offset; a date or time without one.
inline constexpr std::uint16_t kClock = 32, kZoned = 64, kUnzoned = 128;
/// A date such as 03/04/26, in which even the year is in doubt.
inline constexpr std::uint16_t kShortYear = 256;
/// A JSON object or list.
inline constexpr std::uint16_t kNested = 512;
}  // namespace trait

/// An object with more keys than this is a dictionary, whose keys are data.
inline constexpr std::size_t kMostFields = 200;

inline bool has(const Evidence& evidence, std::uint16_t traits) {
  return (evidence.traits & traits) != 0;
}

inline void add(Evidence& total, const Evidence& more) {
  if (!has(more, trait::kValue)) return;
  total.kinds &= more.kinds;
  total.traits |= more.traits;
  total.whole_digits = std::max(total.whole_digits, more.whole_digits);
  total.scale = std::max(total.scale, more.scale);
}

/// Adds the evidence of a column and of its members.
void add(JudgedColumn& total, const JudgedColumn& more);

/// The column of that name in any letter case, which is added if there is none.
JudgedColumn& column_named(std::vector<JudgedColumn>& columns, std::string_view name);

/// The narrowest type that holds every value exactly. VARCHAR if there were none.
std::string type_of(const Evidence& evidence);
std::string type_of(const JudgedColumn& column);

/// Whether values that landed under the type of `before` are, once cast, what they would be under that of `after`.
bool only_widens(const Evidence& before, const Evidence& after);
bool only_widens(const JudgedColumn& before, const JudgedColumn& after);

}  // namespace headrace::sources
