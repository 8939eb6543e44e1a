#include "incremental/grouping.hpp"
#include "incremental/ties.hpp"

// Exact when a grouping's rows are a flow. Its groups are then kept as a table, in which a change touches only the
// keys of the changed rows. Whatever stands above the groupings is computed in full each time, from their groups, and
// so may be anything.
namespace headrace::incremental {
namespace {

class GroupingFinder {
 public:
  explicit GroupingFinder(const Prover& prover) : prover_(prover) {}

  void query(Tree& node) {
    if (!is(node, "type", "SELECT_NODE")) {
      query(node.at("left"));
      return query(node.at("right"));
    }
    const bool is_candidate = groups_rows(node) && prover_.weight(FlatQuery::uses_in(node)) > 0;
    if (!is_candidate || !split(node, Windows::Stop)) {
      const std::size_t before = splits_;
      table(node.at("from_table"));
      // A grouping further down keeps less, and spares more work.
      if (is_candidate && splits_ == before && any_node(node.at("from_table"), true, is_partitioned))
        split(node, Windows::Partition);
    }
    for (const char* clause : {"select_list", "where_clause", "having", "qualify"}) expression(node.at(clause));
  }

  GroupsPlan plan;
  std::string obstacle;

 private:
  bool split(Tree& node, Windows windows) {
    try {
      // Copies of one CTE share their groups, and so agree even in their rounding.
      const std::string signature = prover_.query.signature_of(node);
      if (!rests_.contains(signature)) {
        Tree rest = node;
        plan.groupings.push_back(split_grouping(prover_, rest, plan.groupings.size(), windows));
        rests_[signature] = std::move(rest);
      }
      node = rests_[signature];
      ++splits_;
      return true;
    } catch (const Unproven& unproven) {
      obstacle = unproven.reason;
      return false;
    }
  }

  void expression(Tree& node) {
    for (Tree& member : node) {
      if (!member.is_structured()) continue;
      if (!is_query(member)) {
        expression(member);
      } else if (prover_.weight(FlatQuery::uses_in(member)) > 0 && stands_alone(prover_, member)) {
        query(member);
      }
    }
  }

  void table(Tree& from) {
    if (is(from, "type", "SUBQUERY")) query(from.at("subquery").at("node"));
    if (!is(from, "type", "JOIN")) return;
    table(from.at("left"));
    table(from.at("right"));
  }

  [[nodiscard]] bool groups_rows(const Tree& select) const {
    const Tree* distinct = modifier(select, "DISTINCT_MODIFIER");
    return !select.at("group_sets").empty() || is(select, "aggregate_handling", "FORCE_AGGREGATES") ||
           (distinct != nullptr && distinct->at("distinct_on_targets").empty()) ||
           any_node(select.at("select_list"), false,
                    [&](const Tree& node) { return prover_.query.is_aggregate(node); });
  }

  const Prover& prover_;
  std::map<std::string, Tree> rests_;
  std::size_t splits_ = 0;
};

}  // namespace

std::optional<GroupsPlan> prove_groups(const Prover& prover) {
  Tree top = prover.query.root;
  GroupingFinder finder(prover);
  finder.query(top);
  if (finder.plan.groupings.empty()) {
    if (finder.obstacle.empty()) return std::nullopt;
    throw Unproven{finder.obstacle};
  }
  if (2 * prover.weight(FlatQuery::uses_in(top)) >= prover.weight(FlatQuery::uses_in(prover.query.root))) {
    throw Unproven{"it also reads what grows outside its grouping"};
  }
  prover.query.refuse_repeated_work(FlatQuery::uses_in(top));
  Printer printer;
  printer.query(std::move(top), finder.plan.top);
  printer.print(prover.connection);
  return std::move(finder.plan);
}

}  // namespace headrace::incremental
