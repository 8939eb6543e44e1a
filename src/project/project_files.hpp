#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace headrace::project {

/// One file of a project, as it was when the run began.
struct ProjectFile {
  /// Relative to the project.
  std::string path;
  std::string text;
  Digest digest;
};

/// In order of path.
using Files = std::vector<ProjectFile>;

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// All that a release holds: headrace.yaml, whose text is given, and the macros, models, seeds and unit tests.
Files read_project_files(const fs::path& root, const std::string& config_text, std::vector<Problem>& problems);

/// Whether that could give a file with this path.
bool is_project_file(std::string_view path);

/// A seed's text is its bytes, whatever they are.
inline bool is_seed_file(std::string_view path) {
  return path.starts_with("seeds/");
}

/// Null if there is none.
const ProjectFile* find_file(const Files& files, std::string_view path);

/// The file's text, without a byte-order mark and with CRLF as LF. Throws `LimitExceeded` past `most_bytes`.
std::string read_project_file(const fs::path& root, const std::string& path, std::size_t most_bytes);

/// The files under a folder of the project with that extension in any letter case, sorted, without hidden ones.
/// Throws `LimitExceeded` past 100,000.
std::vector<std::string> list_project_files(const fs::path& root, const std::string& folder,
                                            std::string_view extension);

/// The file's name without its folder and extension.
std::string stem_of(std::string_view path);

}  // namespace headrace::project
