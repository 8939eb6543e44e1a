#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>

#include "base/digest.hpp"
#include "base/files.hpp"

namespace headrace::store {

/// Knows the digests of files' bytes without reading them again, for as long as their stamps stay. Thread-safe.
class FileDigests {
 public:
  /// Loads what `save` left in `cache`, if anything.
  explicit FileDigests(fs::path cache);

  struct Look {
    /// Nothing if there is no such file.
    std::optional<Stamp> stamp;
    /// The file was older than the look by a tick of the file system's clock, so any later edit changes its stamp.
    bool settled = false;

    static Look at(const std::string& path);
  };

  /// Nothing if there is no such file.
  std::optional<Digest> digest(const std::string& path);

  /// The digest if it is known for this stamp, with no reading.
  std::optional<Digest> known(const std::string& path, const Stamp& stamp);

  /// Notes that the caller read `digest` from the file, after `look`. Ignored unless that was settled.
  void learn(const std::string& path, const Look& look, const Digest& digest);

  /// Notes the digest of a file that Headrace has just written and that nobody edits.
  void vouch(const std::string& path, const Digest& digest);

  /// Reads the file whatever its stamp says.
  std::optional<Digest> reread(const std::string& path);

  void forget(const std::string& path);
  void forget_missing();

  /// Keeps what was learnt for the next process. Never fails.
  void save();

  struct Known {
    Stamp stamp;
    Digest digest;
    auto fields(this auto& self) { return std::tie(self.stamp, self.digest); }
  };

 private:
  void put(const std::string& path, const Known& known);

  fs::path cache_;
  std::mutex mutex_;
  std::unordered_map<std::string, Known> known_;
  bool changed_ = false;
};

}  // namespace headrace::store
