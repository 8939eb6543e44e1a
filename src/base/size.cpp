#include "base/size.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace {
namespace {

using Unit = std::pair<std::string_view, double>;

constexpr std::array<Unit, 8> kUnits{{{"TB", 1e12},
                                      {"GB", 1e9},
                                      {"MB", 1e6},
                                      {"kB", 1e3},
                                      {"KiB", 0x1p10},
                                      {"MiB", 0x1p20},
                                      {"GiB", 0x1p30},
                                      {"TiB", 0x1p40}}};

}  // namespace

std::optional<std::int64_t> bytes_in(std::string_view text) {
  double number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  const std::string word = lower({end != text.end() && *end == ' ' ? end + 1 : end, text.end()});
  const auto* unit = std::ranges::find(kUnits, word, [](const Unit& known) { return lower(known.first); });
  const bool in_range = number > 0 && number < 1e6;
  if (failure != std::errc() || !in_range || unit == kUnits.end()) return std::nullopt;
  return static_cast<std::int64_t>(number * unit->second);
}

std::string rough_size(std::int64_t bytes) {
  for (const auto& [name, size] : kUnits) {
    if (static_cast<double>(bytes) >= size) return fmt("{:.1f} {}", static_cast<double>(bytes) / size, name);
  }
  return counted(bytes, "byte");
}

}  // namespace headrace
