#include "refresh/thinning.hpp"

#include "base/fmt.hpp"
#include "base/parallel.hpp"
#include "engine/held_rows.hpp"
#include "engine/row_sink.hpp"
#include "refresh/key_range.hpp"

namespace headrace::refresh {
namespace {

using engine::Part;
using engine::Version;

/// What one part loses.
struct Loss {
  std::vector<std::int64_t> positions;
  Digest row_sum;
};

/// `places` gives `headrace_part`, `headrace_row` and the row's `hash`.
std::vector<Loss> losses_of(Draft& draft, const Version& version, const std::string& places) {
  draft.execution().stop.check();
  engine::Connection connection(draft.execution().engine);
  engine::Result result = engine::run_statements(
      connection.raw(), fmt("SELECT headrace_part::BIGINT, headrace_row::BIGINT, hash FROM ({})", places));
  std::vector<Loss> losses(version.parts.size());
  while (const engine::Chunk chunk = result.next()) {
    const auto column = [&](idx_t i) { return duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk.get(), i)); };
    const auto* parts = static_cast<const std::int64_t*>(column(0));
    const auto* rows = static_cast<const std::int64_t*>(column(1));
    const auto* hashes = static_cast<const duckdb_uhugeint*>(column(2));
    for (idx_t i = 0, count = duckdb_data_chunk_get_size(chunk.get()); i < count; ++i) {
      Loss& loss = losses.at(parts[i]);
      loss.positions.push_back(rows[i]);
      loss.row_sum += Digest{hashes[i].upper, hashes[i].lower};
    }
  }
  return losses;
}

Version thinned(Draft& draft, const Version& version, Part part, const Loss& loss) {
  if (loss.positions.empty()) return version.with({part});
  part.rows -= std::ssize(loss.positions);
  if (part.rows == 0) return version.with({});
  part.row_sum.value() -= loss.row_sum;

  const engine::Registry<const engine::HeldRows>::Loan positions(draft.execution().engine.held_rows(),
                                                                 engine::hold_numbers("row", loss.positions));
  const Version earlier{{{"row", "BIGINT"}}, part.deletions};
  const std::int64_t deleted = earlier.rows() + std::ssize(loss.positions);
  const std::string added = engine::held_scan_sql(positions.key());
  if (part.rows + deleted < draft.execution().definition.config.sizes.listed || 3 * deleted > part.rows) {
    return draft.write_as(version.schema, fmt("FROM ({}) AS r ANTI JOIN ({}) AS l ON r.headrace_row = l.row",
                                              draft.placed_scan(version.with({part})), added));
  }
  part.deletions =
      draft.write_from_parts({.sql = fmt("{} UNION ALL {} ORDER BY 1", draft.scan(earlier), added), .ordered = true})
          .version.parts;
  return version.with({part});
}

Version thinned(Draft& draft, const Version& version, const std::vector<Loss>& losses) {
  std::vector<Version> pieces(losses.size());
  parallel_for(pieces.size(), draft.execution().engine.threads(),
               [&](std::size_t i) { pieces[i] = thinned(draft, version, version.parts[i], losses[i]); });
  Version result = version.with({});
  for (const Version& piece : pieces) result.append(piece);
  return result;
}

}  // namespace

Version without(Draft& draft, const Version& version, const std::string& doomed) {
  const std::string places =
      fmt("SELECT headrace_part, headrace_row, {} AS hash FROM ({})", row_hash_call(version.schema), doomed);
  return thinned(draft, version, losses_of(draft, version, places));
}

std::optional<Version> subtract(Draft& draft, const Version& version, const Version& rows) {
  if (rows.rows() == 0) return version;
  const std::string places = fmt(
      "FROM (SELECT headrace_part, headrace_row, {0} AS hash FROM ({1}) WHERE {2}) "
      "JOIN (SELECT {0} AS hash, count(*) AS times FROM ({3}) GROUP BY 1) USING (hash) "
      "QUALIFY row_number() OVER (PARTITION BY hash ORDER BY headrace_part DESC, headrace_row) <= times",
      row_hash_call(version.schema), draft.placed_scan(version), KeyRange(draft, rows).of_columns(), draft.scan(rows));
  const std::vector<Loss> losses = losses_of(draft, version, places);
  std::int64_t found = 0;
  for (const Loss& loss : losses) found += std::ssize(loss.positions);
  return found == rows.rows() ? std::optional(thinned(draft, version, losses)) : std::nullopt;
}

}  // namespace headrace::refresh
