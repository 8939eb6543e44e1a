#pragma once

#include <format>
#include <string>
#include <string_view>

namespace headrace {

std::string format_erased(std::string_view pattern, std::format_args arguments);

/// `std::format`, with the formatting code compiled once. Calling that directly adds seconds to each file's build.
template <class... Arguments>
std::string fmt(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_erased(pattern.get(), std::make_format_args(arguments...));
}

}  // namespace headrace
