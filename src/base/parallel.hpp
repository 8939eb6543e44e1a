#pragma once

#include <cstddef>
#include <functional>

namespace headrace {

/// The cores that this process may use.
int core_count();

/// Calls `work(0)` to `work(count - 1)` on up to `threads` threads, the caller's among them. After a failure no
/// further call starts, and the exception of the lowest index is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace headrace
