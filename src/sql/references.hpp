#pragma once

#include <functional>
#include <string_view>

#include "sql/facts.hpp"
#include "sql/tokens.hpp"
#include "sql/tree.hpp"

namespace headrace::sql {

/// Ties a tree to the author's text.
struct Origin {
  std::string_view text;
  Tokens tokens;
  /// From an offset in what was parsed to one in `text`.
  std::function<std::size_t(std::size_t)> offset_in_text;
};

/// Adds to `facts` what the tree reads and calls. Throws `UntrackedInput` for a read that no run could pin.
void collect_references(const Tree& tree, const Origin& origin, Facts& facts);

}  // namespace headrace::sql
