#pragma once

#include <unistd.h>

#include <atomic>

#include "base/files.hpp"
#include "base/fmt.hpp"

namespace headrace {

/// An empty folder that is removed with this object.
class Scratch {
 public:
  Scratch() { fs::create_directories(path_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  void write(const fs::path& name, std::string_view text) const {
    fs::create_directories((path_ / name).parent_path());
    write_file(path_ / name, text);
  }

 private:
  static inline std::atomic<int> count = 0;
  fs::path path_ = fs::temp_directory_path() / fmt("headrace-test-{}-{}", ::getpid(), ++count);
};

}  // namespace headrace
