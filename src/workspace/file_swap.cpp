#include "workspace/file_swap.hpp"

#include "base/record.hpp"
#include "store/name_changes.hpp"

namespace headrace::workspace {
namespace {

struct Journal {
  std::int64_t name_changes = 0;
  /// Each file's real path, and its bytes before and after.
  std::vector<std::tuple<std::string, std::string, std::string>> files;
  std::string from;
  std::string to;

  auto fields(this auto& self) { return std::tie(self.name_changes, self.files, self.from, self.to); }
};

fs::path journal_file(const store::Layout& layout) {
  return layout.folder() / "rename.journal";
}

void replace(const fs::path& file, std::string_view bytes) {
  const fs::perms permissions = fs::status(file).permissions();
  write_file(file, bytes);
  fs::permissions(file, permissions);
  sync_files({file});
}

void move(const fs::path& from, const fs::path& to) {
  fs::rename(from, to);
  sync_files({to});
}

void undo(const Journal& journal) {
  if (fs::exists(journal.to) && !fs::exists(journal.from)) move(journal.to, journal.from);
  for (const auto& [path, before, after] : journal.files) {
    // Anything else is its owner's later edit.
    if (fs::exists(path) && read_file(path) == after) replace(path, before);
  }
}

}  // namespace

void begin_swap(store::Store& store, const std::map<fs::path, std::string>& files, const fs::path& from,
                const fs::path& to) {
  Journal journal{.name_changes = count_name_changes(store.catalog), .from = from, .to = to};
  for (const auto& [path, bytes] : files) journal.files.emplace_back(fs::canonical(path), read_file(path), bytes);
  write_file(journal_file(store.layout), pack(journal));
  sync_files({journal_file(store.layout)});
  for (const auto& [path, before, after] : journal.files) replace(path, after);
  move(from, to);
}

void finish_swap(store::Store& store) {
  if (!has_open_swap(store.layout)) return;
  const std::string bytes = read_file(journal_file(store.layout));
  // A power cut can leave it empty, but only before any file was touched.
  if (const auto journal = bytes.empty() ? Journal() : unpack<Journal>(bytes);
      journal.name_changes == count_name_changes(store.catalog))
    undo(journal);
  fs::remove(journal_file(store.layout));
}

bool has_open_swap(const store::Layout& layout) {
  std::error_code ignored;
  return fs::exists(journal_file(layout), ignored);
}

}  // namespace headrace::workspace
