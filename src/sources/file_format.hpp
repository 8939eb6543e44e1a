#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace headrace::sources {

enum class Format : std::uint8_t { Csv, Tsv, Json, Parquet };

/// The format that an extension or a `format:` names, in any letter case.
std::optional<Format> format_named(std::string_view word);

/// What follows the last dot of the file's name, once `.gz` or `.zst` is set aside. Empty if there is no dot.
std::string_view extension_of(std::string_view path);

inline std::optional<Format> format_of(std::string_view path) {
  return format_named(extension_of(path));
}

}  // namespace headrace::sources
