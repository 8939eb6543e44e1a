#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "engine/version.hpp"
#include "store/store.hpp"

namespace headrace::refresh {

/// Gathers finished work and saves it in batches, so that no model waits for the disk and a crash loses only the last
/// moments. Thread-safe.
class Journal {
 public:
  using Write = std::function<void(const store::Catalog&)>;

  explicit Journal(store::Store& store) : store_(store) {}

  /// `write` will run only once `new_parts` are durable.
  void add(const std::vector<engine::Part>& new_parts, Write write);

  /// Saves what was added, and `last` if any, in one transaction. A failure loses that batch: a sync that failed
  /// once cannot be trusted when it is tried again.
  void save(store::Access access, const Write& last = {});

 private:
  store::Store& store_;
  std::mutex mutex_;
  std::vector<fs::path> files_;
  std::vector<Write> writes_;
};

}  // namespace headrace::refresh
