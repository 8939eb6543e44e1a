#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sql/provenance_node.hpp"
#include "sql/provenance_scope.hpp"

namespace headrace::sql::tracing {

/// Follows DuckDB's binder through one parse tree. Every method throws `Unknown` where it cannot. Each group of
/// methods has its file, `provenance_<group>.cpp`.
class Tracer {
 public:
  Tracer(engine::Connection& connection, const Names& names) : connection_(connection), names_(names) {}

  Relation query(Node node, const Scope* outer);

 private:
  struct Cte {
    std::string name;
    /// Nothing if unknown, which matters only once it is read.
    std::optional<Relation> relation;
  };

  // query
  void define_cte(Node entry, const Scope* outer);
  Relation set_operation(Node node, const Scope* outer);
  Relation recursion(Node node, const Scope* outer);
  Relation finish_compound(Node node, Relation relation, const Scope* outer);

  // select
  Relation select(Node node, const Scope* outer);
  void apply_modifiers(Node node, Scope& scope, bool compound);
  Value grouping_key(Node key, Scope& scope);
  Value sorting_key(Node key, Node node, Scope& scope);

  // from
  Scope from(Node table, const Scope* outer);
  Relation named_table(Node table, Binding& binding);
  Relation table_function(Node table, const Scope* outer);
  Relation values_list(Node table, const Scope* outer);

  // join
  Scope join(Node table, const Scope* outer);

  // pivot
  Relation pivot(Node table, const Scope* outer);
  Relation unpivot(Node table, const Scope* outer);

  // item
  Values select_item(Node item, Scope& scope);
  Values star_like(Node item, Scope& scope);
  Values unnested(Node item, Value value, Scope& scope);

  // star
  Values expand(Node star, Scope& scope);
  Values star_columns(Node star, Scope& scope);
  Values keep_matching(Values columns, const std::string& function, Node pattern, bool wanted);

  // expression
  Value expression(Node node, Scope& scope);
  Value operands(Node node, Scope& scope);
  Value call(Node node, Scope& scope);
  Value lambda(Node node, Scope& scope);
  Value subquery(Node node, Scope& scope);
  [[nodiscard]] bool may_be_macro(const std::string& function) const;
  [[nodiscard]] bool surely_aggregates(Node node) const;

  engine::Connection& connection_;
  const Names& names_;
  std::vector<Cte> ctes_;
  /// Numbers the tables and select items in the order of reading, which neither layout nor an unused column changes.
  std::uint64_t places_ = 0;
  /// Recursive CTEs are read several times, so nesting them could take for ever.
  int queries_left_ = 100'000;
};

}  // namespace headrace::sql::tracing
