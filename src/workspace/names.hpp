#pragma once

#include <optional>
#include <string>

#include "store/name_changes.hpp"
#include "store/store.hpp"

// What `rename`, `archive` and `demote` share.
namespace headrace::workspace {

/// Those of the newest run, the pinned run and the runs of pinned models, with the names of today.
std::vector<store::Manifest> current_manifests(const store::Catalog& catalog);

/// The table, view or query of that name in any of them, even if it is dormant. Null if there is none.
const store::Entry* find_table(const std::vector<store::Manifest>& manifests, std::string_view name);

/// Throws `Busy` if a run is under way, which may be writing `table`.
store::Lease take_turn_for(store::Store& store, std::string_view table);

/// Records the change, and moves the table's pin, demotion and unfinished intervals with it, or drops them if it is
/// archived. Call it in a transaction.
void change_name(const store::Catalog& catalog, const store::NameChange& change);

}  // namespace headrace::workspace
