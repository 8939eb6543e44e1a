#pragma once

#include "store/run.hpp"
#include "workspace/refresh.hpp"

// How refreshes and previews alike begin.
namespace headrace::workspace {

/// A definition that fits the request, with the engine that parsed it.
struct Frozen {
  Frozen(const Workspace& project, bool holds_turn, const refresh::Request& request, const Resources& resources,
         const refresh::Listener& listener);

  engine::Engine engine;
  project::Definition definition;
};

/// Throws `Usage`.
void check_resources(const Resources& resources);

/// Copies into the run what it records of its request.
void describe(store::Run& run, const refresh::Request& request);

/// The live run's as-of time never goes back, even if the machine's clock does.
Timestamp next_as_of(const store::Catalog& catalog, Timestamp now);

}  // namespace headrace::workspace
