#include "refresh/turn.hpp"

#include <thread>

namespace headrace::refresh {

std::optional<store::Lease> wait_for_turn(const store::Leases& leases, const std::function<bool()>& is_cancelled,
                                          const Listener& listener) {
  for (bool first = true;; first = false) {
    if (auto turn = leases.try_turn()) return turn;
    if (first) listener.notice("waiting for another refresh of this project to finish");
    if (is_cancelled()) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace headrace::refresh
