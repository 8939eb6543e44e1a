#include "base/fmt.hpp"
#include "refresh/steps.hpp"
#include "store/objects.hpp"

namespace headrace::refresh {

void carry(Execution& execution, NodeIndex index) {
  const store::Entry* kept = execution.slots[index].kept;
  store::Entry& entry = execution.manifest.entries[index];
  if (kept == nullptr || !kept->version) return;

  engine::Version version = store::load_version(execution.store.catalog, *kept->version, entry.name);
  if (!execution.store.parts.intact(version)) {
    throw Error(Code::Damaged,
                fmt("{} cannot be carried, since a part of it is missing or damaged; {}", entry.name,
                    entry.standing == store::Standing::Pinned ? "unpin it and refresh" : "select it too"));
  }
  execution.settle(index, std::move(version));
  entry.key = kept->key;
  entry.contract = kept->contract;
  entry.seconds = kept->seconds;
  entry.full_seconds = kept->full_seconds;
  entry.grows = kept->grows;
  entry.past = kept->past;
}

}  // namespace headrace::refresh
