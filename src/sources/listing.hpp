#pragma once

#include <string>
#include <vector>

#include "sources/land.hpp"

namespace headrace::sources {

/// The files that the source's paths match now, sorted, spelled as the paths spell them. Reads folders only.
std::vector<std::string> list_files(const project::Source& source, const Site& site);

/// Where a listed file is.
inline std::string absolute_path(const Site& site, const std::string& path) {
  return path.starts_with('/') ? path : site.root.native() + '/' + path;
}

}  // namespace headrace::sources
