#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/digest.hpp"
#include "base/files.hpp"

namespace headrace::project {

/// One file of a project, as it was when the run began.
struct ProjectFile {
  /// Relative to the project.
  std::string path;
  std::string text;
  Digest digest;
};

/// The file's text, without a byte-order mark and with CRLF as LF. Throws `LimitExceeded` past `most_bytes`.
std::string read_project_file(const fs::path& root, const std::string& path, std::size_t most_bytes);

/// The files under a folder of the project with that extension in any letter case, sorted, without hidden ones.
/// Throws `LimitExceeded` past 100,000.
std::vector<std::string> list_project_files(const fs::path& root, const std::string& folder,
                                            std::string_view extension);

/// The file's name without its folder and extension.
std::string stem_of(std::string_view path);

}  // namespace headrace::project
