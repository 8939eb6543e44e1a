#pragma once

#include "base/files.hpp"

namespace headrace {

/// A new folder that only its owner can enter, which goes with all that it holds when this does.
class TemporaryFolder {
 public:
  /// Its path is `prefix` and a few random letters.
  explicit TemporaryFolder(const fs::path& prefix = fs::temp_directory_path() / "headrace-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace headrace
