#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sources/scalar.hpp"

namespace headrace::sources {

/// How cells of text become values of one type, without rounding.
struct Conversion {
  /// What is made of a cell. `Plain` is text for DuckDB to cast, and with `Nothing` DuckDB gets the cell as it is.
  enum class Yield : std::uint8_t { Nothing, Boolean, Integer, Double, Date, Timestamp, Instant, Time, Plain };

  Yield yield = Yield::Nothing;
  std::uint8_t kind = 0;
  Spelling spelling = kPointOrDayFirst;
  /// The most digits that the type keeps after the point, and before it.
  int scale = 255;
  int whole_digits = 255;
  bool single_precision = false;

  /// `judged` says that the type came from the values, and was not imposed on them.
  static Conversion to(const std::string& type, Spelling spelling, bool judged);

  /// Reads trimmed text that is not empty. Its kind is another, or none, if it is not of this one.
  Scalar read(std::string_view text, std::string* plain = nullptr) const;

  /// Whether the type holds the value exactly. An integer written as 1.0 is put in `scalar.integer`.
  bool accepts(Scalar& scalar) const;
};

}  // namespace headrace::sources
