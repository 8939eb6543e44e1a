#include "store/source_state.hpp"

namespace headrace::store {

void put_push(const Catalog& catalog, std::string_view source, std::string_view key, const Push& push) {
  catalog.database.execute("INSERT INTO pushes VALUES ($1, $2, $3, $4, $5)",
                           {catalog.project, source, key, push.digest.hex(), push.rows});
}

std::optional<Push> find_push(const Catalog& catalog, std::string_view source, std::string_view key) {
  return catalog.database
      .first("SELECT digest, row_count FROM pushes WHERE project = $1 AND source = $2 AND push_key = $3",
             {catalog.project, source, key})
      .transform([](const Row& row) { return Push{Digest::from_hex(row.text(0)), row.number(1)}; });
}

void forget_pushes(const Catalog& catalog, std::string_view source) {
  catalog.database.execute("DELETE FROM pushes WHERE project = $1 AND source = $2", {catalog.project, source});
}

void set_outage(const Catalog& catalog, std::string_view source, std::string_view cause) {
  catalog.database.execute("DELETE FROM outages WHERE project = $1 AND source = $2", {catalog.project, source});
  if (!cause.empty())
    catalog.database.execute("INSERT INTO outages VALUES ($1, $2, $3)", {catalog.project, source, cause});
}

std::string outage_of(const Catalog& catalog, std::string_view source) {
  const auto row =
      catalog.database.first("SELECT cause FROM outages WHERE project = $1 AND source = $2", {catalog.project, source});
  return row ? row->text(0) : "";
}

}  // namespace headrace::store
