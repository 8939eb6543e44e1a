#pragma once

#include <mutex>
#include <vector>

#include "engine/part_writer.hpp"
#include "refresh/execution.hpp"

namespace headrace::refresh {

/// The parts that one model writes on the way to its new version. Those that `keep` does not take are removed with it.
class Draft {
 public:
  Draft(Execution& execution, NodeIndex index) : execution_(execution), index_(index) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Writes one part. The query may use all that the model's own SQL may. With `scan_of`, its inputs have those
  /// rows instead of their own. Thread-safe.
  engine::Written write(const engine::Query& query, const compile::Scope::ScanOf& scan_of = {});

  /// The parts of `version` that were written here, which now belong to the store. Thread-safe.
  std::vector<engine::Part> keep(const engine::Version& version);

 private:
  Execution& execution_;
  NodeIndex index_;
  std::mutex mutex_;
  std::vector<engine::Part> parts_;
};

}  // namespace headrace::refresh
