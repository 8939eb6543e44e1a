#include "refresh/journal.hpp"

#include <utility>

namespace headrace::refresh {

void Journal::add(const std::vector<engine::Part>& new_parts, Write write) {
  const std::scoped_lock lock(mutex_);
  for (const engine::Part& part : new_parts) {
    if (!part.in_place()) files_.push_back(store_.parts.path(part));
  }
  writes_.push_back(std::move(write));
}

void Journal::save(store::Access access, const Write& last) {
  std::unique_lock lock(mutex_);
  const std::vector<fs::path> files = std::exchange(files_, {});
  const std::vector<Write> writes = std::exchange(writes_, {});
  lock.unlock();
  if (writes.empty() && !last) return;
  sync_files(files);
  store_.database->transact(access, [&] {
    for (const Write& write : writes) write(store_.catalog);
    if (last) last(store_.catalog);
  });
}

}  // namespace headrace::refresh
