#include "sql/provenance.hpp"

#include "base/error.hpp"
#include "sql/provenance_tracer.hpp"

namespace headrace::sql {

Provenance Provenance::of_table(const std::string& table, const engine::Schema& schema) {
  Provenance provenance{.rows_wiring = digest_of(table)};
  for (const engine::Column& column : schema) {
    provenance.columns.push_back({.name = column.name,
                                  .from = {{table, column.name}},
                                  .copied = true,
                                  .type = column.type,
                                  .wiring = Hasher().add(table).add(column.name).finish()});
  }
  return provenance;
}

InputColumns Provenance::used() const {
  InputColumns all = rows_from;
  for (const OutputColumn& column : columns) all.insert(column.from.begin(), column.from.end());
  return all;
}

Digest Provenance::wiring() const {
  Hasher hasher;
  for (const OutputColumn& column : columns) hasher.add(column.wiring);
  return hasher.add(rows_wiring).finish();
}

std::optional<Provenance> provenance_of(engine::Connection& connection, const std::string& query, const Names& names) {
  try {
    const tracing::ParsedQuery parsed(connection, query);
    tracing::Relation result = tracing::Tracer(connection, names).query(parsed.root(), nullptr);
    return Provenance{std::move(result.columns), std::move(result.rows.from), result.rows.wiring};
  } catch (const tracing::Unknown&) {
    return std::nullopt;
  } catch (const Error& error) {
    // Faults of the SQL are for the run to report; a cancellation or a lack of memory is not an answer.
    if (error.code() == Code::Cancelled || error.code() == Code::OutOfMemory) throw;
    return std::nullopt;
  }
}

}  // namespace headrace::sql
