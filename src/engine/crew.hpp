#pragma once

#include <duckdb.h>

#include <thread>
#include <vector>

namespace headrace::engine {

/// Says that the calling thread is running a statement, and so takes up a core, for as long as this lives.
class Busy {
 public:
  Busy();
  Busy(const Busy& /*other*/) : Busy() {}
  Busy& operator=(const Busy&) = delete;
  ~Busy();
};

/// Threads that help with running statements, but only on the cores that those leave free. DuckDB's own would take
/// tasks at any time, and a statement whose task was taken spins until it is done, on a core that others need.
class Crew {
 public:
  /// The database must have no threads of its own, and outlive this.
  Crew(duckdb_database database, int cores);

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace headrace::engine
