#pragma once

#include <optional>

#include "refresh/execution.hpp"

// Versions that are no model's, but are worth finding again by a key: samples, and the rows of shared views.
namespace headrace::refresh {

/// Nothing unless it is whole.
std::optional<engine::Version> find_intact(store::Store& store, const VersionId& id);
std::optional<engine::Version> find_kept(store::Store& store, const RunKey& key);

/// All its parts are new, and adopted.
void keep_under(Execution& execution, const RunKey& key, const engine::Version& version);

}  // namespace headrace::refresh
