#include <algorithm>

#include "incremental/prover.hpp"
#include "sql/provenance.hpp"

// Exact when the query is a stack of SELECTs over a flow with one driver, every window and DISTINCT ON in the stack
// keeps apart the values of one column of that driver, and the column reaches the result unchanged. The rows for some
// values of the column then follow from the driver's rows with those values alone.
namespace headrace::incremental {
namespace {

using sql::InputColumns;

/// For each result column, the column of a use that it copies, if any.
std::vector<std::optional<sql::InputColumn>> copied_columns(const Prover& prover, const std::string& query) {
  const auto table = [&](const std::string& /*schema*/, const std::string& name) {
    return std::optional(
        sql::Provenance::of_table(name, prover.input(FlatQuery::uses_in(table_node(name)).at(0)).schema));
  };
  const auto is_macro = [&](const std::string& function) { return prover.query.is_macro(function); };
  const auto provenance =
      sql::provenance_of(prover.connection, query, {table, [](const std::string&) { return false; }, is_macro});
  if (!provenance) throw Unproven{"its columns cannot be traced"};
  std::vector<std::optional<sql::InputColumn>> copies;
  for (const sql::OutputColumn& column : provenance->columns)
    copies.push_back(column.copied ? std::optional(*column.from.begin()) : std::nullopt);
  return copies;
}

/// The columns of uses that `keys`, in `select`, are copies of.
InputColumns copied_keys(const Prover& prover, const Tree& select, const Tree& keys) {
  Tree query = select_node(nullptr, select.at("from_table"));
  query["select_list"] = Tree::array();
  for (const Tree& key : keys) {
    if (!is(key, "class", "COLUMN_REF")) continue;
    // The name might mean that item of the select list instead.
    const auto is_rival = [&](const Tree& item) {
      if (is(item, "class", "STAR"))
        return item.at("columns").get<bool>() || !item.at("replace_list").empty() || !item.at("rename_list").empty();
      return !is(item, "alias", "") && signature(column_node(item.at("alias"), "")) == signature(key) &&
             signature(item) != signature(key);
    };
    if (std::ranges::none_of(select.at("select_list"), is_rival)) query["select_list"].push_back(key);
  }
  InputColumns columns;
  if (query["select_list"].empty()) return columns;
  std::string text;
  Printer printer;
  printer.query(std::move(query), text);
  printer.print(prover.connection);
  for (const auto& copy : copied_columns(prover, text)) {
    if (copy) columns.insert(*copy);
  }
  return columns;
}

/// Leaves in `candidates` what every window and DISTINCT ON of `select` partitions by.
void narrow(const Prover& prover, const Tree& select, InputColumns& candidates) {
  std::set<std::string> seen;
  for (const char* clause : {"select_list", "where_clause", "qualify", "modifiers"}) {
    any_node(select.at(clause), false, [&](const Tree& node) {
      if (is(node, "class", "SUBQUERY")) require_settled(prover.query, node.at("subquery"));
      const char* member = is(node, "class", "WINDOW")             ? "partitions"
                           : is(node, "type", "DISTINCT_MODIFIER") ? "distinct_on_targets"
                                                                   : nullptr;
      if (member == nullptr || !seen.insert(signature({{"keys", node.at(member)}})).second) return false;
      const InputColumns keys = copied_keys(prover, select, node.at(member));
      std::erase_if(candidates, [&](const sql::InputColumn& column) { return !keys.contains(column); });
      return false;
    });
  }
}

}  // namespace

PartitionsPlan prove_partitions(const Prover& prover) {
  const Tree& root = prover.query.root;
  std::vector<const Tree*> stack;
  for (const Tree* select = &root;
       is(*select, "type", "SELECT_NODE") && mixes_rows(prover.query, *select, true).empty();) {
    const Tree& from = stack.emplace_back(select)->at("from_table");
    if (!is(from, "type", "SUBQUERY")) break;
    select = &from.at("subquery").at("node");
  }
  if (stack.empty()) throw Unproven{"it has " + mixes_rows(prover.query, root)};
  const Tree& bottom = stack.back()->at("from_table");
  PartitionsPlan plan{flow_of(prover, select_node(nullptr, bottom), root)};
  require_settled(prover.query, bottom);
  if (plan.flow.drivers.size() > 1) throw Unproven{"it has a window function over a UNION ALL"};
  Printer printer;
  printer.query(root, plan.sql);
  printer.print(prover.connection);

  const auto outputs = copied_columns(prover, plan.sql);
  InputColumns candidates;
  for (const auto& copy : outputs) {
    if (copy && copy->table == table_for(plan.flow.drivers.front())) candidates.insert(*copy);
  }
  for (const Tree* select : stack) narrow(prover, *select, candidates);
  if (candidates.empty())
    throw Unproven{
        "its windows do not all partition by one column that comes unchanged from an input and reaches the result"};

  // Rows arrive by time, so a change touches few values of a date.
  const engine::Schema& schema = prover.input(plan.flow.drivers.front()).schema;
  const auto dated = std::ranges::find_if(
      candidates, [&](const sql::InputColumn& column) { return find_column(schema, column.column)->type == "DATE"; });
  const sql::InputColumn& key = dated != candidates.end() ? *dated : *candidates.begin();
  plan.input_column = key.column;
  plan.output_column = std::ranges::find(outputs, key) - outputs.begin();
  return plan;
}

}  // namespace headrace::incremental
