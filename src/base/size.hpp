#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace headrace {

/// The bytes in a number with a unit, as in 4GB or 500 MiB. Nothing for any other text.
std::optional<std::int64_t> bytes_in(std::string_view text);

/// As in "312 bytes" or "1.5 GB".
std::string rough_size(std::int64_t bytes);

}  // namespace headrace
