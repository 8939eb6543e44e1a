#include "sql/provenance_node.hpp"

#include "sql/tree.hpp"

namespace headrace::sql::tracing {
namespace {

void collect_operands(const Tree& tree, std::vector<Node>& operands) {
  for (const Tree& member : tree) {
    if (!member.is_structured() || member.contains("cte_map")) continue;
    if (member.contains("class")) {
      operands.emplace_back(member);
    } else {
      collect_operands(member, operands);
    }
  }
}

}  // namespace

Node Node::operator[](const char* member) const {
  const auto found = tree_->find(member);
  require(found != tree_->end());
  return Node(*found);
}

Node::operator bool() const {
  return !tree_->empty();
}

const std::string& Node::text() const {
  require(tree_->is_string());
  return tree_->get_ref<const std::string&>();
}

bool Node::flag() const {
  require(tree_->is_boolean());
  return tree_->get<bool>();
}

std::int64_t Node::number() const {
  require(tree_->is_number_integer());
  return tree_->get<std::int64_t>();
}

std::vector<Node> Node::items() const {
  require(tree_->is_array());
  return {tree_->begin(), tree_->end()};
}

std::vector<std::string> Node::texts() const {
  std::vector<std::string> texts;
  for (const Node item : items()) texts.push_back(item.text());
  return texts;
}

bool Node::is(std::string_view kind) const {
  return (*this)["class"].text() == kind;
}

std::vector<Node> Node::operands() const {
  // A type may hold expressions of its own, which are constants.
  if (is("CONSTANT")) return {};
  if (is("CAST")) return {(*this)["child"]};
  std::vector<Node> operands;
  collect_operands(*tree_, operands);
  return operands;
}

ParsedQuery::ParsedQuery(engine::Connection& connection, std::string_view text)
    : tree_(std::make_shared<const Tree>(parse(connection, text))) {}

}  // namespace headrace::sql::tracing
