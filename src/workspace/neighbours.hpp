#pragma once

#include <optional>

#include "project/definition.hpp"
#include "store/store.hpp"

namespace headrace::workspace {

/// Finds the other projects of the workspace for the project at `own`, each at its release in `pins`, or else at its
/// newest. With no `pins`, files that are the project's newest release have the pins of that.
project::FindNeighbour neighbours_of(store::Layout own, std::optional<project::Pins> pins);

}  // namespace headrace::workspace
