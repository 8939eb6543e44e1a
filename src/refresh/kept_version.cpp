#include "refresh/kept_version.hpp"

#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {

std::optional<engine::Version> find_kept(store::Store& store, const RunKey& key) {
  const auto result = find_result(store.catalog, key);
  const auto version = result ? find_version(store.catalog, result->version) : std::nullopt;
  return version && store.parts.intact(*version) ? version : std::nullopt;
}

void keep_under(Execution& execution, const RunKey& key, const engine::Version& version) {
  execution.journal.add(version.files(), [key, version, run = execution.run.id](const store::Catalog& catalog) {
    put_version(catalog, version);
    put_result(catalog, key, {.version = version.id(), .run = run});
  });
}

}  // namespace headrace::refresh
