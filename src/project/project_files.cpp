#include "project/project_files.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::project {
namespace {

constexpr std::size_t kMostFiles = 100'000;

}  // namespace

std::string read_project_file(const fs::path& root, const std::string& path, std::size_t most_bytes) {
  std::string text;
  read_blocks(root.native() + '/' + path, [&](std::string_view block) {
    text += block;
    if (text.size() > most_bytes) {
      throw Error(Code::LimitExceeded,
                  fmt("the file is larger than {} MiB; move its data to a source", most_bytes >> 20U), path, 1);
    }
  });
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.contains('\r')) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at];
    }
    text.resize(kept);
  }
  return text;
}

std::vector<std::string> list_project_files(const fs::path& root, const std::string& folder,
                                            std::string_view extension) {
  std::vector<std::string> paths;
  const fs::path top = root / folder;
  if (!fs::is_directory(top)) return paths;
  for (fs::recursive_directory_iterator entry(top, fs::directory_options::follow_directory_symlink), end; entry != end;
       ++entry) {
    const std::string_view path = entry->path().native();
    if (path[path.rfind('/') + 1] == '.') {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() && entry->is_directory() &&
               (fs::canonical(entry->path().parent_path()) / "")
                   .native()
                   .starts_with((fs::canonical(*entry) / "").native())) {
      throw Error(Code::InvalidValue, "this link leads back to a folder that holds it; remove it",
                  std::string(path.substr(top.native().size() - folder.size())));
    } else if (lower(path.substr(path.size() - extension.size())) == extension && !entry->is_directory()) {
      paths.emplace_back(path.substr(top.native().size() - folder.size()));
      if (paths.size() > kMostFiles) {
        throw Error(Code::LimitExceeded, fmt("{}/ holds more than 100,000 files; split the project", folder));
      }
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::string stem_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return std::string(path.substr(0, path.rfind('.')));
}

}  // namespace headrace::project
