#pragma once

#include <functional>
#include <string_view>

#include "base/files.hpp"

namespace headrace::sources {

/// Whether the file starts as gzip or Zstandard does, whatever its name.
bool is_compressed(const fs::path& file);

/// Hands over the file's bytes, decompressed if need be. False if the archive is cut short or damaged.
bool decompress(const fs::path& file, const std::function<void(std::string_view)>& consume);

}  // namespace headrace::sources
