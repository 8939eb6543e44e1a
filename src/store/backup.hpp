#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/cancellation.hpp"
#include "store/store.hpp"

// A backup is a folder with the layout of a workspace, and an index of its files' digests. It appears only when whole.
namespace headrace::store {

struct Copy {
  fs::path folder;
  std::vector<std::string> projects;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  /// The parts that were missing or damaged in the workspace, and so are not in the backup.
  std::vector<std::string> damaged;
  std::vector<std::string> notices;
};

/// Copies one state of the whole workspace. Nobody waits for it; `gc` leaves its files for later.
Copy write_backup(Store& store, const fs::path& folder, const Cancellation& cancellation);

/// The projects that it holds. Throws `InvalidBackup`.
std::vector<std::string> projects_in_backup(const fs::path& backup);

/// Makes a new workspace of it, with every byte checked. Throws `InvalidBackup` or `AlreadyExists`.
Copy restore_backup(const fs::path& backup, const fs::path& workspace, const Cancellation& cancellation);

}  // namespace headrace::store
