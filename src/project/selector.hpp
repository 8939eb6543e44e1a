#pragma once

#include <string>
#include <vector>

#include "project/definition.hpp"

namespace headrace::project {

/// One flag for each node of a definition.
using NodeSet = std::vector<bool>;

/// The nodes that any of the selectors names. Spaces in one unite, and commas intersect. Throws `UnknownModel` for a
/// selector that names nothing.
NodeSet select_nodes(const Definition& definition, const std::vector<std::string>& selectors);

/// What `--select` and `--exclude` leave. No `--select` means everything.
struct Selection {
  std::vector<std::string> select;
  std::vector<std::string> exclude;

  [[nodiscard]] NodeSet chosen(const Definition& definition) const;
};

enum class Direction : std::uint8_t { Upstream, Downstream };

/// `nodes`, and those up to `steps` reads away from them.
NodeSet with_relatives(const Definition& definition, const NodeSet& nodes, Direction direction, int steps = 1'000'000);

}  // namespace headrace::project
