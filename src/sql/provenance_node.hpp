#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "engine/connection.hpp"

namespace headrace::sql::tracing {

/// Thrown at anything that the analysis does not know.
struct Unknown {};

inline void require(bool known) {
  if (!known) throw Unknown();
}

/// A view of part of a parse tree. A missing member, or a value of another kind than was asked for, throws `Unknown`,
/// so a change in DuckDB's trees cannot pass for an empty clause.
class Node {
 public:
  explicit Node(const nlohmann::json& tree) : tree_(&tree) {}

  Node operator[](const char* member) const;
  /// False for an absent clause.
  explicit operator bool() const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::int64_t number() const;
  [[nodiscard]] std::vector<Node> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;

  /// Whether this is an expression of that class.
  [[nodiscard]] bool is(std::string_view kind) const;
  /// The expressions directly inside this one, whatever members hold them, but none of a subquery's own.
  [[nodiscard]] std::vector<Node> operands() const;

 private:
  const nlohmann::json* tree_;
};

/// Owns the tree that nodes look at. Throws as `parse` does.
class ParsedQuery {
 public:
  ParsedQuery(engine::Connection& connection, std::string_view text);
  [[nodiscard]] Node root() const { return Node(*tree_); }

 private:
  std::shared_ptr<const nlohmann::json> tree_;
};

}  // namespace headrace::sql::tracing
