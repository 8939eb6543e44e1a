#include "refresh/kept_version.hpp"

#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {

std::optional<engine::Version> find_intact(store::Store& store, const VersionId& id) {
  auto version = find_version(store.catalog, id);
  return version && store.parts.intact(*version) ? std::move(version) : std::nullopt;
}

std::optional<engine::Version> find_kept(store::Store& store, const RunKey& key) {
  return find_result(store.catalog, key).and_then([&](const store::Result& result) {
    return find_intact(store, result.version);
  });
}

void keep_under(Execution& execution, const RunKey& key, const engine::Version& version) {
  execution.journal.add(version.files(), [key, version, run = execution.run.id](const store::Catalog& catalog) {
    put_version(catalog, version);
    put_result(catalog, key, {.version = version.id(), .run = run});
  });
}

}  // namespace headrace::refresh
