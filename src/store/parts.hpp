#pragma once

#include <atomic>
#include <string>

#include "base/files.hpp"
#include "base/ids.hpp"
#include "engine/version.hpp"
#include "store/file_digests.hpp"

namespace headrace::store {

/// The folder of one project's parts. Thread-safe.
class Parts {
 public:
  Parts(fs::path folder, FileDigests& digests) : folder_(std::move(folder)), digests_(digests) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] fs::path path(const engine::Part& part) const { return folder_ / part.file; }
  FileDigests& digests() { return digests_; }

  /// A path that no part has had or will have.
  fs::path new_path(const RunId& run);

  /// Takes in a part that was just written here. The catalog makes it durable before it refers to it.
  void adopt(const engine::Part& part);

  /// Removes a part that was just written and turned out not to be needed.
  void discard(const engine::Part& part);

  /// Whether the file is there with the bytes that it was written with. It is read only if its stamp has changed.
  bool intact(const engine::Part& part);
  bool intact(const engine::Version& version);

  /// The same, but always reads the file, and so finds damage that left no trace in the file system.
  bool reread(const engine::Part& part);

 private:
  fs::path folder_;
  FileDigests& digests_;
  std::atomic<std::int64_t> count_ = 0;
};

}  // namespace headrace::store
