#pragma once

#include <map>
#include <string>

#include "store/store.hpp"

// Changes several of a project's files as one. A journal in the workspace holds what they were, until the catalog has
// the change of name that goes with them. Whoever does any of this holds the project's turn.
namespace headrace::workspace {

/// Gives `files` those bytes, and then moves one. Paths are absolute. `finish_swap` must follow, whatever happens.
void begin_swap(store::Store& store, const std::map<fs::path, std::string>& files, const fs::path& from,
                const fs::path& to);

/// Puts the files back, unless the catalog has gained a change of name since `begin_swap`.
void finish_swap(store::Store& store);

bool has_open_swap(const store::Layout& layout);

}  // namespace headrace::workspace
