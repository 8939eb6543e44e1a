#include "base/walk.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>

namespace headrace {
namespace {

class Walk {
 public:
  explicit Walk(const std::vector<Task>& tasks) : nodes_(tasks.size()) {
    for (auto i = static_cast<std::uint32_t>(tasks.size()); i-- > 0;) {
      Node& node = nodes_[i];
      node.chain += tasks[i].cost;
      node.waits_for = tasks[i].after.size();
      for (const std::uint32_t earlier : tasks[i].after) {
        nodes_[earlier].followers.push_back(i);
        nodes_[earlier].chain = std::max(nodes_[earlier].chain, node.chain);
      }
      if (node.waits_for == 0) make_ready(i);
    }
  }

  void work(const std::function<bool(std::uint32_t)>& run) {
    std::unique_lock lock(mutex_);
    while (true) {
      has_work_.wait(lock, [this] { return !ready_.empty() || unfinished_ == 0; });
      if (ready_.empty()) return;
      const auto index = static_cast<std::uint32_t>(-ready_.top().second);
      ready_.pop();
      if (!ready_.empty()) has_work_.notify_one();

      lock.unlock();
      const bool succeeded = run(index);
      lock.lock();

      for (const std::uint32_t follower : nodes_[index].followers) {
        if (succeeded && --nodes_[follower].waits_for == 0) make_ready(follower);
      }
      if (--unfinished_ == 0) {
        has_work_.notify_all();
        finished_.notify_one();
      }
    }
  }

  bool finishes_within(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return finished_.wait_for(lock, time, [this] { return unfinished_ == 0; });
  }

 private:
  struct Node {
    std::vector<std::uint32_t> followers;
    std::size_t waits_for = 0;
    /// The cost of the longest chain that starts here.
    double chain = 0;
  };

  void make_ready(std::uint32_t index) {
    ready_.emplace(nodes_[index].chain, -std::int64_t{index});
    ++unfinished_;
  }

  std::vector<Node> nodes_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable finished_;
  /// Chains, with negated indexes so that the earlier task wins a tie.
  std::priority_queue<std::pair<double, std::int64_t>> ready_;
  /// Ready or running.
  std::size_t unfinished_ = 0;
};

}  // namespace

void walk(const std::vector<Task>& tasks, int threads, const std::function<bool(std::uint32_t)>& run,
          const std::function<void()>& tick) {
  Walk state(tasks);
  std::vector<std::jthread> workers(std::min<std::size_t>(threads, tasks.size()));
  for (std::jthread& worker : workers) worker = std::jthread([&] { state.work(run); });
  while (!state.finishes_within(std::chrono::milliseconds(50))) tick();
}

}  // namespace headrace
