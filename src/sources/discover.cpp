#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "sources/file_format.hpp"
#include "sources/land.hpp"
#include "sources/scalar.hpp"

namespace headrace::sources {
namespace {

using Names = std::vector<std::string>;

bool is_passed_over(const std::string& name, bool at_top) {
  static const std::set<std::string> kOwn{"macros", "models", "pages", "seeds", "tests"};
  static const std::set<std::string> kOfTools{"node_modules", "package-lock.json", "package.json", "tsconfig.json",
                                              "venv"};
  return name.starts_with('.') || name.starts_with("~$") || kOfTools.contains(name) || (at_top && kOwn.contains(name));
}

std::string escaped(std::string_view text) {
  std::string pattern;
  for (const char c : text) pattern += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
  return pattern;
}

/// As in ".csv.gz".
std::string ending_of(const std::string& name) {
  return name.substr(extension_of(name).data() - name.data() - 1);
}

class Discovery {
 public:
  explicit Discovery(const fs::path& root) : root_(root) {}

  void visit(const fs::path& folder) {
    Names files;
    Names folders;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(root_ / folder, ignored)) {
      const std::string name = entry.path().filename();
      if (is_passed_over(name, folder.empty())) continue;
      if (entry.is_regular_file(ignored) && format_of(name)) files.push_back(name);
      if (entry.is_directory(ignored) && !entry.is_symlink(ignored) && !name.starts_with('_')) folders.push_back(name);
    }
    std::ranges::sort(files);
    std::ranges::sort(folders);
    add_files(folder, files);
    std::set<std::string> keys;
    for (const std::string& name : folders) {
      if (!name.contains('=')) {
        visit(folder / name);
      } else if (const std::string key = name.substr(0, name.find('='));
                 holds_data(folder / name) && keys.insert(key).second) {
        add(folder.filename(), fs::path(escaped(folder.native())) / (escaped(key) + "=*"));
      }
    }
  }

  std::vector<Found> found;

 private:
  [[nodiscard]] bool holds_data(const fs::path& folder) const {
    std::error_code ignored;
    return std::ranges::any_of(
        fs::recursive_directory_iterator(root_ / folder, fs::directory_options::skip_permission_denied, ignored),
        [](const fs::directory_entry& entry) { return format_of(entry.path().native()).has_value(); });
  }

  /// Files belong together if their names differ only from their first digit to their last.
  void add_files(const fs::path& folder, const Names& files) {
    std::map<std::pair<std::string, std::string>, Names> groups;
    for (const std::string& name : files) {
      const std::size_t first = name.find_first_of("0123456789");
      groups[first == name.npos ? std::pair(name, std::string())
                                : std::pair(name.substr(0, first), name.substr(name.find_last_of("0123456789") + 1))]
          .push_back(name);
    }
    for (const auto& [key, members] : groups) {
      const auto& [prefix, suffix] = key;
      const Names patterns{"*" + ending_of(members[0]), escaped(prefix) + "*" + escaped(suffix),
                           escaped(prefix) + "[0-9]*" + escaped(suffix), escaped(prefix) + "*[0-9]" + escaped(suffix)};
      const auto fitting = std::ranges::find_if(patterns, [&](const std::string& pattern) {
        return std::ranges::count_if(files, [&](const std::string& name) {
                 return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
               }) == std::ssize(members);
      });
      const bool nameless = prefix.empty() || prefix == "part-" || prefix == "data_";
      if ((members.size() > 1 || (nameless && !folder.empty())) && fitting != patterns.end()) {
        const std::string tail = suffix.substr(0, suffix.find('.'));
        add((nameless ? folder.filename().native() : prefix) + "_" + tail,
            fs::path(escaped(folder.native())) / *fitting);
        continue;
      }
      for (const std::string& name : members) add(name.substr(0, name.size() - ending_of(name).size()), folder / name);
    }
  }

  void add(const std::string& words, const fs::path& path) {
    std::string name;
    for (const char c : lower(words)) {
      const bool plain = is_digit(c) || (c >= 'a' && c <= 'z');
      if (plain || (!name.empty() && !name.ends_with('_'))) name += plain ? c : '_';
    }
    if (name.ends_with('_')) name.pop_back();
    if (name.empty() || is_digit(name[0])) name = name.empty() ? "data" : "data_" + name;
    std::string unique = name;
    for (int n = 2; std::ranges::contains(found, unique, &Found::name); ++n) unique = fmt("{}_{}", name, n);
    found.emplace_back(unique, path);
  }

  const fs::path& root_;
};

}  // namespace

std::vector<Found> discover(const fs::path& folder) {
  Discovery discovery(folder);
  discovery.visit({});
  return std::move(discovery.found);
}

}  // namespace headrace::sources
