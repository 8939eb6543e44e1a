#include "store/notified.hpp"

namespace headrace::store {

Digest notified_state(const Catalog& catalog) {
  const auto row = catalog.database.first("SELECT state FROM notified WHERE project = $1", {catalog.project});
  return row ? Digest::from_hex(row->text(0)) : Digest();
}

void set_notified_state(const Catalog& catalog, const Digest& state) {
  catalog.database.execute("INSERT INTO notified VALUES ($1, $2) ON CONFLICT (project) DO UPDATE SET state = $2",
                           {catalog.project, state.hex()});
}

}  // namespace headrace::store
