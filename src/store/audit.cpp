#include "store/audit.hpp"

#include "base/record.hpp"

namespace headrace::store {

void put_audit(const Catalog& catalog, std::string_view subject, const VersionId& version, const Audit& audit) {
  catalog.database.execute(
      "INSERT INTO audits VALUES ($1, $2, $3, $4) ON CONFLICT (project, subject) DO UPDATE SET version = $3, record = "
      "$4",
      {catalog.project, subject, version.hex(), Bytes{pack(audit)}});
}

Audit load_audit(const Catalog& catalog, std::string_view subject) {
  const auto row = catalog.database.first("SELECT record FROM audits WHERE project = $1 AND subject = $2",
                                          {catalog.project, subject});
  return row ? unpack<Audit>(row->text(0)) : Audit();
}

}  // namespace headrace::store
