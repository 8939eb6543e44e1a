#pragma once

#include <functional>
#include <optional>

#include "refresh/request.hpp"
#include "store/leases.hpp"

namespace headrace::refresh {

/// Waits until no other refresh or collection of the project is under way, and says so if it has to. Nothing if
/// `is_cancelled` says so first.
std::optional<store::Lease> wait_for_turn(const store::Leases& leases, const std::function<bool()>& is_cancelled,
                                          const Listener& listener);

}  // namespace headrace::refresh
