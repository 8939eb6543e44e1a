#pragma once

#include <optional>
#include <set>
#include <string>

#include "store/run.hpp"
#include "store/store.hpp"

// The runs of one project that the runs of another read.
namespace headrace::store {

struct HeldPin {
  SharedPin pin;
  /// Keeps the run until `put_shared_pins` does.
  std::optional<Lease> lease;
};

/// The newest complete refresh of `project` by `as_of` in the major line of `release`, if there has been one. Runs that
/// a rollback hides from its own readers are passed over. Throws `RunExpired` if none is kept.
HeldPin pin_shared_run(const Store& store, const std::string& project, const std::string& release, Timestamp as_of);

/// Keeps the shared runs that `run` read, for as long as it is kept itself.
void put_shared_pins(const Catalog& catalog, const Run& run);

/// The project's runs that kept runs of other projects read.
std::set<RunId> runs_pinned_by_others(const Catalog& catalog);

}  // namespace headrace::store
