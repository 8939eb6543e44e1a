#pragma once

#include <vector>

#include "project/definition.hpp"

// A check's probe is a node that stands outside the graph, and says what the check reads as if it were a model.
namespace headrace::project {

/// Fills in what each node's contract leaves unsaid, and gives it a probe for each check, for `connect_nodes` to
/// resolve. `cache` is the one for the models' parses.
void add_probes(std::vector<Node>& nodes, const Vars& vars, engine::Engine& engine, const fs::path& cache,
                std::vector<Problem>& problems);

/// Finds the referenced tables, once the nodes are connected.
void settle_references(Definition& definition);

/// Whether the check at that position runs beside the node's readers. It reads other tables, which may be among them.
bool is_late(const Node& node, std::size_t check);

/// `nodes`, and all that is read by their checks, or by those of anything upstream.
std::vector<bool> with_checked_against(const Definition& definition, std::vector<bool> nodes);

}  // namespace headrace::project
