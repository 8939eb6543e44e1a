#pragma once

#include <string>
#include <vector>

#include "project/definition.hpp"

namespace headrace::project {

/// Resolves the names in each node's SQL, puts the nodes upstream first, and fills in `reads`, `inlined` and `inputs`.
/// Adds to `problems` each name that is taken twice or unknown, and each cycle, whose last edge it drops.
void connect_nodes(std::vector<Node>& nodes, const Vars& vars, std::vector<Problem>& problems);

/// Adds to `inlined` and `inputs` what follows from `reads`, which must have theirs.
void add_what_is_inlined(Node& node, const std::vector<Node>& nodes);

/// The names of all but the macros.
std::vector<std::string> table_names(const std::vector<Node>& nodes);

/// The spellings by which SQL can name a table, in lower case, with a dot after any schema.
std::vector<std::string> spellings_of(Kind kind, const std::string& schema, const std::string& table);

/// The same form, for a use.
std::string spelling_of(const sql::TableUse& use);

}  // namespace headrace::project
