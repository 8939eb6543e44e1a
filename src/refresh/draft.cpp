#include "refresh/draft.hpp"

#include <algorithm>

#include "compile/side_scope.hpp"

namespace headrace::refresh {

Draft::~Draft() {
  for (const engine::Part& part : parts_) execution_.store.parts.discard(part);
}

engine::Written Draft::write(const engine::Query& query, const compile::Scope::ScanOf& scan_of) {
  const auto attempt = [&] {
    execution_.stop.check();
    engine::Connection connection(execution_.engine);
    std::optional<compile::SideScope> side;
    if (scan_of) {
      side.emplace(connection, execution_.manifest, index_, execution_.run.as_of, scan_of);
    } else {
      execution_.scope.supply_reads_of(connection, index_);
    }
    engine::Written written = write_part(connection, query, execution_.store.parts.new_path(execution_.run.id));
    const std::scoped_lock lock(mutex_);
    parts_.push_back(written.version.parts.front());
    return written;
  };
  try {
    const std::shared_lock beside_others(execution_.memory);
    return attempt();
  } catch (const Error& error) {
    if (error.code() != Code::OutOfMemory) throw;
  }
  const std::unique_lock alone(execution_.memory);
  return attempt();
}

std::vector<engine::Part> Draft::keep(const engine::Version& version) {
  const std::scoped_lock lock(mutex_);
  const auto taken = std::ranges::partition(parts_, [&](const engine::Part& part) {
    return !std::ranges::contains(version.parts, part.file, &engine::Part::file);
  });
  std::vector<engine::Part> kept(taken.begin(), taken.end());
  parts_.erase(taken.begin(), taken.end());
  for (const engine::Part& part : kept) execution_.store.parts.adopt(part);
  return kept;
}

}  // namespace headrace::refresh
