#include "project/selector.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "project/graph.hpp"

namespace headrace::project {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool fits(const std::string& pattern, const std::string& name) {
  return ::fnmatch(lower(pattern).c_str(), lower(name).c_str(), 0) == 0;
}

bool matches(const Node& node, const std::string& term) {
  if (node.kind == Kind::Macro) return false;
  const std::size_t colon = term.find(':');
  const std::string method = colon == std::string::npos ? "" : term.substr(0, colon);
  const std::string value = term.substr(colon + 1);
  if (method == "tag")
    return std::ranges::any_of(node.header.tags, [&](const std::string& tag) { return fits(value, tag); });
  if (method == "source") return node.kind == Kind::Source && (fits(value, node.name) || fits(value, node.schema));
  if (method == "path" || (method.empty() && term.contains('/'))) {
    return node.kind != Kind::Source && (is_under(node.file, value) || fits(value, node.file));
  }
  return std::ranges::any_of(spellings_of(node.kind, node.schema, node.table),
                             [&](const std::string& name) { return fits(term, name); });
}

template <class Operation>
void combine(NodeSet& into, const NodeSet& other, Operation operation) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = operation(into[i], other[i]);
}

/// `[N]+name+[N]`, in which each plus may be left out.
NodeSet select_term(const Definition& definition, std::string_view term) {
  const auto steps_in = [](std::string_view digits) {
    int steps = 1'000'000;
    std::from_chars(digits.begin(), digits.end(), steps);
    return steps;
  };
  int up = 0;
  int down = 0;
  if (const std::size_t at = term.find_first_not_of(kDigits); at != std::string_view::npos && term[at] == '+') {
    up = steps_in(term.substr(0, at));
    term.remove_prefix(at + 1);
  }
  if (const std::size_t at = term.find_last_not_of(kDigits); at != std::string_view::npos && term[at] == '+') {
    down = steps_in(term.substr(at + 1));
    term = term.substr(0, at);
  }
  NodeSet named;
  for (const Node& node : definition.nodes) named.push_back(matches(node, std::string(term)));
  if (!std::ranges::contains(named, true)) {
    throw Error(Code::UnknownModel,
                fmt("the selector '{}' matches nothing{}", term, suggestion(term, table_names(definition.nodes))));
  }
  NodeSet nodes = with_relatives(definition, named, Direction::Upstream, up);
  combine(nodes, with_relatives(definition, named, Direction::Downstream, down), std::logical_or());
  return nodes;
}

}  // namespace

NodeSet select_nodes(const Definition& definition, const std::vector<std::string>& selectors) {
  NodeSet any(definition.nodes.size(), false);
  for (const std::string& selector : selectors) {
    for (const auto group : std::views::split(selector, ' ')) {
      if (group.empty()) continue;
      NodeSet all(any.size(), true);
      for (const auto term : std::views::split(group, ','))
        combine(all, select_term(definition, std::string_view(term)), std::logical_and());
      combine(any, all, std::logical_or());
    }
  }
  return any;
}

NodeSet Selection::chosen(const Definition& definition) const {
  NodeSet nodes = select.empty() ? NodeSet(definition.nodes.size(), true) : select_nodes(definition, select);
  combine(nodes, select_nodes(definition, exclude), [](bool selected, bool excluded) { return selected && !excluded; });
  if (!select.empty() && !std::ranges::contains(nodes, true)) {
    throw Error(Code::UnknownModel,
                fmt("'{}' leaves no model; a comma means 'and', and a space means 'or'", join(select, " ")));
  }
  return nodes;
}

NodeSet with_relatives(const Definition& definition, const NodeSet& nodes, Direction direction, int steps) {
  const std::size_t count = nodes.size();
  std::vector<int> left(count);
  for (std::size_t i = 0; i < count; ++i) left[i] = nodes[i] ? steps : -1;
  NodeSet reached(count);
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::size_t i = direction == Direction::Upstream ? count - 1 - turn : turn;
    for (const NodeIndex read : definition.nodes[i].reads) {
      if (direction == Direction::Upstream) {
        left[read] = std::max(left[read], left[i] - 1);
      } else {
        left[i] = std::max(left[i], left[read] - 1);
      }
    }
    reached[i] = left[i] >= 0;
  }
  return reached;
}

}  // namespace headrace::project
