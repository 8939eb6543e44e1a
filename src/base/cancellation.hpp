#pragma once

#include <atomic>

#include "base/error.hpp"

namespace headrace {

/// A request to stop, shared between threads. `request` is safe in a signal handler.
class Cancellation {
 public:
  void request() { requested_ = true; }
  void clear() { requested_ = false; }
  [[nodiscard]] bool requested() const { return requested_; }

  /// Throws `Cancelled` once a stop was requested.
  void check() const {
    if (requested()) throw Error(Code::Cancelled, "cancelled");
  }

 private:
  std::atomic<bool> requested_ = false;
};

}  // namespace headrace
