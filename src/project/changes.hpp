#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "project/project_files.hpp"
#include "project/text_merge.hpp"

// What differs between two states of a project's files, and how that applies to a third.
namespace headrace::project {

/// A side with no text has no such file.
struct FileChange {
  std::string path;
  std::optional<std::string> before;
  std::optional<std::string> after;

  bool operator==(const FileChange&) const = default;
  auto fields(this auto& self) { return std::tie(self.path, self.before, self.after); }

  /// "added", "removed" or "changed".
  [[nodiscard]] std::string_view verb() const { return !before ? "added" : after ? "changed" : "removed"; }
};

/// In order of path.
using Changes = std::vector<FileChange>;

Changes changes_between(const Files& before, const Files& after);

/// `files`, with each change's `after` in place.
Files with_changes(const Files& files, const Changes& changes);

struct Conflict {
  FileChange change;
  std::string reason;
  /// Both texts in one, with markers. Empty if a side removed the file.
  std::string marked;
};

struct Moved {
  /// Against the target. Those that it has already are left out.
  Changes changes;
  std::vector<Conflict> conflicts;

  [[nodiscard]] bool empty() const { return changes.empty() && conflicts.empty(); }
};

/// How users know the two sides of a move.
struct Sides {
  std::string changes;
  std::string target;
};

/// The same changes, made to `target`. The changes are "ours".
Moved move_onto(const Changes& changes, const Files& target, const Sides& sides, Favour favour = Favour::Neither);

/// Throws `PatchConflict` for each conflict, with `advice` on how to settle it.
void require_no_conflicts(const Moved& moved, const std::string& advice);

/// Makes the changes in the folder. A file keeps its byte-order mark and its CRLF.
void write_changes(const fs::path& root, const Changes& changes);

}  // namespace headrace::project
