#include "store/interval_work.hpp"

#include "base/record.hpp"

namespace headrace::store {

void put_interval_work(const Catalog& catalog, std::string_view model, const Digest& epoch,
                       const std::vector<IntervalRecord>& records) {
  for (const IntervalRecord& record : records) {
    catalog.database.execute(
        "INSERT INTO interval_work VALUES ($1, $2, $3, $4, $5) ON CONFLICT (project, model, start) DO UPDATE SET epoch "
        "= $4, record = $5",
        {catalog.project, model, std::int64_t{record.start}, epoch.hex(), Bytes{pack(record)}});
  }
}

void clear_interval_work(const Catalog& catalog, std::string_view model) {
  catalog.database.execute("DELETE FROM interval_work WHERE project = $1 AND model = $2", {catalog.project, model});
}

Epoch load_interval_work(const Catalog& catalog, std::string_view model) {
  Epoch epoch;
  for (const Row& row : catalog.database.query(
           "SELECT epoch, record FROM interval_work WHERE project = $1 AND model = $2 ORDER BY start",
           {catalog.project, model})) {
    epoch.id = Digest::from_hex(row.text(0));
    epoch.intervals.push_back(unpack<IntervalRecord>(row.text(1)));
  }
  return epoch;
}

}  // namespace headrace::store
