#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "sources/scalar.hpp"

namespace headrace::sources {
namespace {

constexpr std::size_t kLongest = 120;

/// A number's characters without grouping, and with a point.
struct Digits {
  std::array<char, kLongest + 8> buffer;
  std::size_t size = 0;

  void push(char c) { buffer[size++] = c; }
  std::size_t take_digits(std::string_view& text) {
    std::size_t count = 0;
    while (count < text.size() && is_digit(text[count])) push(text[count++]);
    text.remove_prefix(count);
    return count;
  }
  [[nodiscard]] std::string_view view() const { return {buffer.data(), size}; }
};

/// The digits from the first that is not zero to the last, without sign, point or exponent.
std::string significant(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find('e'))) {
    if (is_digit(c) && (c != '0' || !digits.empty())) digits += c;
  }
  return digits.erase(digits.find_last_not_of('0') + 1);
}

/// Whether the text is a way of printing `value`, which holds for any that a program wrote from a double.
bool prints_as(double value, std::string_view number) {
  const std::string digits = significant(number);
  if (digits.empty()) return true;
  std::array<char, kLongest + 16> text;
  char* const start = text.data();
  char* end = std::to_chars(start, start + text.size(), value, std::chars_format::scientific).ptr;
  if (significant({start, end}) == digits) return true;
  end = std::to_chars(start, start + text.size(), value, std::chars_format::scientific,
                      static_cast<int>(digits.size()) - 1)
            .ptr;
  return significant({start, end}) == digits;
}

/// Takes groups of three digits after a first group of `whole` digits. False if the text is grouped otherwise.
bool take_groups(std::string_view& text, Spelling spelling, std::size_t& whole, Digits& digits, Scalar& scalar) {
  const std::string_view own = spelling == kPointOrDayFirst ? "," : ".";
  for (const std::string_view mark :
       std::initializer_list<std::string_view>{own, "'", " ", "\u00A0", "\u202F", "\u2019"}) {
    if (!text.starts_with(mark)) continue;
    if (whole == 0 || whole > 3 || digits.buffer[digits.size - whole] == '0') return false;
    int groups = 1;
    for (; text.starts_with(mark); ++groups, whole += 3) {
      text.remove_prefix(mark.size());
      if (digits.take_digits(text) != 3) return false;
    }
    scalar.neutral = mark != own;
    // 555 123 456 may be a telephone number, and 192.168.100.200 an address.
    if (text.empty() && (mark == " " || (mark == "." && groups == 4))) scalar.evidence.traits |= trait::kVerbatim;
    break;
  }
  return true;
}

Scalar not_finite(std::string_view word, bool negative) {
  const bool nan = word == "NaN" || word == "nan";
  if (!nan && word != "inf" && word != "Inf" && word != "Infinity" && word != "infinity") return {};
  const double infinity = std::numeric_limits<double>::infinity();
  return {.evidence = {kind::kNumber, trait::kValue | trait::kFraction | trait::kNotFinite},
          .real = nan        ? std::numeric_limits<double>::quiet_NaN()
                  : negative ? -infinity
                             : infinity};
}

std::uint8_t clamped(long digits) {
  return static_cast<std::uint8_t>(std::clamp(digits, 0L, 255L));
}

}  // namespace

Scalar read_number(std::string_view text, Spelling spelling, std::string* plain) {
  if (text.size() > kLongest) return {};
  Scalar scalar{.evidence = {kind::kNumber, trait::kValue}};
  Evidence& evidence = scalar.evidence;
  Digits digits;
  const bool negative = text[0] == '-' || text.starts_with("\u2212");
  if (negative) digits.push('-');
  if (text[0] == '+') evidence.traits |= trait::kVerbatim;
  if (negative || text[0] == '+') text.remove_prefix(text[0] == '-' || text[0] == '+' ? 1 : 3);
  if (text.empty()) return {};
  if (text[0] > '9') return not_finite(text, negative);

  if (text.size() > 1 && text[0] == '0' && is_digit(text[1])) evidence.traits |= trait::kVerbatim;
  const char point = spelling == kPointOrDayFirst ? '.' : ',';
  std::size_t whole = digits.take_digits(text);
  if (!text.empty() && text[0] != point && !take_groups(text, spelling, whole, digits, scalar)) return {};
  std::size_t fraction = 0;
  if (text.starts_with(point)) {
    text.remove_prefix(1);
    digits.push('.');
    fraction = digits.take_digits(text);
    if (fraction == 0) return {};
    scalar.neutral = false;
  }
  if (whole + fraction == 0) return {};
  const std::string_view mantissa = digits.view();
  int exponent = 0;
  if (!text.empty()) {
    if (text[0] != 'e' && text[0] != 'E') return {};
    text.remove_prefix(1);
    digits.push('e');
    const bool down = text.starts_with('-');
    if (down) digits.push('-');
    if (down || text.starts_with('+')) text.remove_prefix(1);
    const std::string_view power = text;
    if (text.size() > 3 || digits.take_digits(text) == 0 || !text.empty()) return {};
    std::from_chars(power.begin(), power.end(), exponent);
    if (down) exponent = -exponent;
  }

  const std::string_view number = digits.view();
  if (plain != nullptr) *plain = number;
  const std::size_t first = mantissa.find_first_not_of("-0.");
  if (first != mantissa.npos) {
    const long point_at = static_cast<long>(whole) + (negative ? 1 : 0);
    const auto place = [&](std::size_t at) {
      return static_cast<long>(at) - point_at + (static_cast<long>(at) < point_at ? 1 : 0);
    };
    evidence.whole_digits = clamped(1 - place(first) + exponent);
    evidence.scale = clamped(place(mantissa.find_last_not_of("0.")) - exponent);
  }

  // An integer has no negative zero.
  if (fraction > 0 || number.size() > mantissa.size() || (negative && first == mantissa.npos)) {
    evidence.traits |= trait::kFraction;
  } else if (std::from_chars(number.begin(), number.end(), scalar.integer).ec == std::errc{}) {
    scalar.real = static_cast<double>(scalar.integer);
    if (scalar.real >= 0x1p63 || static_cast<std::int64_t>(scalar.real) != scalar.integer)
      evidence.traits |= trait::kInexact;
    return scalar;
  } else {
    evidence.traits |= trait::kVerbatim;
  }
  if (std::from_chars(number.begin(), number.end(), scalar.real).ec != std::errc{}) return {};
  if ((whole + fraction > 15 || exponent < -290) && !prints_as(scalar.real, number)) evidence.traits |= trait::kInexact;
  return scalar;
}

}  // namespace headrace::sources
