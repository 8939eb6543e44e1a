#include "checks/contract.hpp"
#include "refresh/steps.hpp"

namespace headrace::refresh {

void refresh_view(Execution& execution, NodeIndex index) {
  const project::Node& node = execution.definition.nodes[index];
  const store::Entry* before = execution.slots[index].before;
  store::Entry& entry = execution.manifest.entries[index];
  Capture capture = execution.capture();
  capture.content_of = [&](NodeIndex input) { return digest_of(execution.slots[input].version->schema); };
  entry.key = key_of(key_parts_of(node, capture));
  entry.contract = checks::digest_of_contract(execution.definition, node);
  if (before != nullptr) entry.view_columns = before->view_columns;
  if (before != nullptr && before->key == entry.key && before->contract == entry.contract) return;

  // Its columns follow from its rows, and those from parameters that only a call has.
  if (node.facts.dynamic) return;
  engine::Connection connection(execution.engine);
  execution.scope.supply_reads_of(connection, index);
  const engine::BoundQuery query(connection, compile::query_of(execution.definition, node, execution.schema_of()));
  checks::check_columns(connection, node, query.schema());
  const auto changes = column_changes(entry.view_columns, query.schema());
  if (!entry.view_columns.empty() && !changes.empty()) {
    execution.slots[index].outcome = {.action = store::Action::Reused,
                                      .reason = "it is never stored; its columns changed",
                                      .column_changes = changes};
  }
  entry.view_columns = query.schema();
}

}  // namespace headrace::refresh
