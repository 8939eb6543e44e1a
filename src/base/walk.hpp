#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace headrace {

struct Task {
  /// Earlier tasks that must have succeeded first.
  std::span<const std::uint32_t> after;
  /// What it is expected to take, in any unit.
  double cost = 1;
};

/// Runs a graph of tasks on `threads` threads, the head of the longest remaining chain first. `run` returns whether
/// the task succeeded; what depends on one that did not is skipped. Meanwhile the calling thread calls `tick` about
/// twenty times a second. Neither may throw.
void walk(const std::vector<Task>& tasks, int threads, const std::function<bool(std::uint32_t)>& run,
          const std::function<void()>& tick);

}  // namespace headrace
