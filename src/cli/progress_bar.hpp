#pragma once

#include "base/time.hpp"
#include "refresh/request.hpp"

namespace headrace::cli {

/// One line on standard error, which must be a terminal. It appears only once work has lasted a moment, and is wiped
/// when this is destroyed.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  void show(const refresh::Progress& progress);
  void wipe();

 private:
  std::optional<Stopwatch> stopwatch_;
  bool is_shown_ = false;
};

}  // namespace headrace::cli
