#include "incremental/prover.hpp"

// Exact when the whole query is linear in its drivers, and all else in it gives the same rows each time. The table is
// then the union of the query on each slice of the drivers' rows, however they are sliced.
namespace headrace::incremental {

RowsPlan prove_rows(const Prover& prover) {
  const Tree& root = prover.query.root;
  RowsPlan plan{flow_of(prover, select_node(nullptr, subquery_node(root, "q")), root)};
  require_settled(prover.query, root);
  Printer printer;
  printer.query(root, plan.sql);
  printer.print(prover.connection);
  return plan;
}

}  // namespace headrace::incremental
