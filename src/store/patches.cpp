#include "store/patches.hpp"

#include "base/record.hpp"

namespace headrace::store {

void put_patch(const Catalog& catalog, const Patch& patch) {
  catalog.database.execute(
      "INSERT INTO patches VALUES ($1, $2, $3) ON CONFLICT (project, name) DO UPDATE SET record = $3",
      {catalog.project, patch.name, Bytes{pack(patch)}});
}

std::optional<Patch> find_patch(const Catalog& catalog, std::string_view name) {
  return catalog.database.first("SELECT record FROM patches WHERE project = $1 AND name = $2", {catalog.project, name})
      .transform([](const Row& row) { return unpack<Patch>(row.text(0)); });
}

std::vector<Patch> all_patches(const Catalog& catalog) {
  std::vector<Patch> patches;
  for (const Row& row :
       catalog.database.query("SELECT record FROM patches WHERE project = $1 ORDER BY name", {catalog.project}))
    patches.push_back(unpack<Patch>(row.text(0)));
  return patches;
}

}  // namespace headrace::store
