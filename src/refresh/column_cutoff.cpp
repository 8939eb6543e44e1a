#include "refresh/column_cutoff.hpp"

#include <algorithm>
#include <map>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "compile/columns.hpp"
#include "engine/quote.hpp"
#include "engine/row_sink.hpp"
#include "refresh/row_changes.hpp"
#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {
namespace {

using engine::Schema;
using engine::Version;

/// The earlier versions of the inputs that changed. Nothing if one is gone, or has another number of rows, which
/// changes every projection of it.
std::optional<std::map<NodeIndex, Version>> earlier_inputs(Execution& execution, const project::Node& node,
                                                           const store::KeyParts& before) {
  std::map<NodeIndex, Version> earlier;
  for (const NodeIndex input : node.inputs) {
    const store::Entry& entry = execution.manifest.entries[input];
    const store::KeyPart* part = find_input(before, entry.identity());
    if (part->digest == execution.slots[input].content) continue;
    auto version = store::find_version(execution.store.catalog, part->version.value());
    if (!version || version->rows() != entry.rows || !execution.store.parts.intact(*version)) return std::nullopt;
    earlier.emplace(input, *std::move(version));
  }
  return earlier;
}

Schema used_columns(const sql::InputColumns& used, NodeIndex input, const Schema& schema) {
  Schema columns;
  std::ranges::copy_if(schema, std::back_inserter(columns), [&](const engine::Column& column) {
    return used.contains({std::to_string(input), column.name});
  });
  return columns;
}

/// Hashes each row's projection, since digests of single columns would miss values that moved between rows.
Digest projection_sum(Execution& execution, engine::Connection& connection, const Version& version,
                      const Schema& columns) {
  if (columns.empty()) return {};
  if (const auto whole = version.row_sum(); whole && columns == version.schema) return *whole;
  const store::Catalog& catalog = execution.store.catalog;
  if (const auto known = store::find_projection(catalog, version.id(), digest_of(columns))) return *known;

  std::vector<std::string> names = names_of(columns);
  std::ranges::transform(names, names.begin(), engine::quote_name);
  const std::string query = fmt("SELECT {} FROM ({})", join(names), scan_sql(version, execution.store.parts.folder()));
  const Digest sum = total_rows(connection, query, columns.size()).sum;
  execution.journal.add({}, [id = version.id(), of = digest_of(columns), sum](const store::Catalog& to) {
    store::put_projection(to, id, of, sum);
  });
  return sum;
}

}  // namespace

bool uses_only_unchanged_columns(Execution& execution, NodeIndex index, const store::KeyParts& before,
                                 const Version& stored) {
  const project::Definition& definition = execution.definition;
  const project::Node& node = definition.nodes[index];
  const auto earlier = earlier_inputs(execution, node, before);
  if (!earlier) return false;

  engine::Connection connection(execution.engine);
  const compile::SchemaOf schema_now = execution.schema_of();
  const auto now = compile::provenance_of(connection, definition, node, schema_now);
  if (!now || now->columns.size() != stored.schema.size()) return false;
  const sql::InputColumns used = now->used();

  if (std::ranges::any_of(*earlier,
                          [&](const auto& input) { return input.second.schema != schema_now(input.first); })) {
    // With other columns around, a name may now mean something else, or an unused expression may no longer bind.
    const auto then = compile::provenance_of(connection, definition, node, [&](NodeIndex input) -> const Schema& {
      return earlier->contains(input) ? earlier->at(input).schema : schema_now(input);
    });
    if (!then || then->wiring() != now->wiring() || then->used() != used) return false;
    execution.scope.supply_reads_of(connection, index);
    if (engine::BoundQuery(connection, compile::query_of(definition, node, schema_now)).schema() != stored.schema)
      return false;
  }
  return std::ranges::all_of(*earlier, [&](const auto& input) {
    const auto& [at, old] = input;
    const Version& current = execution.slots[at].version.value();
    const Schema columns = used_columns(used, at, current.schema);
    if (columns != used_columns(used, at, old.schema)) return false;
    const auto [lost, gained] = execution.row_changes->unshared(at, old);
    return projection_sum(execution, connection, lost, columns) ==
           projection_sum(execution, connection, gained, columns);
  });
}

}  // namespace headrace::refresh
