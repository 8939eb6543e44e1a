#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "project/definition.hpp"
#include "refresh/request.hpp"
#include "store/manifest.hpp"
#include "store/run.hpp"
#include "store/store.hpp"

namespace headrace::refresh {

struct Job {
  const project::Definition& definition;
  const Request& request;
  store::Store& store;
  /// Unused so far, but for parsing.
  engine::Engine& engine;
  /// The project's turn or, for a preview, a hold on its parts.
  const store::Lease& lease;
  std::function<bool()> is_cancelled;
  const Listener& listener;
  /// Runs in the transaction that completes the run, and may add to its record.
  std::function<void(store::Run&, const store::Manifest&)> on_commit;
};

/// Takes a stored, running run to its final state, and returns what it holds. A complete run is published in one
/// durable step; whatever else happens, the live run stays as it was.
store::Manifest perform(const Job& job, store::Run& run);

}  // namespace headrace::refresh
