#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "refresh/run_key.hpp"

// What decides the outcome of a table's checks. It is known without an engine.
namespace headrace::refresh {

/// A table's readers wait for its `Gate` checks, and work beside its `Late` ones.
enum class Stage : std::uint8_t { Gate, Late };

/// Their positions in the node's contract.
std::vector<std::size_t> checks_in(const project::Node& node, Stage stage);

/// Under which the catalog keeps what those checks last found in the table's parts.
std::string audit_name(const store::Entry& entry, Stage stage);

/// What the check leads to. A sample lacks rows that the whole data has, so proves nothing that depends on them.
project::OnViolation response_to(const project::Check& check, bool is_sampled);

/// Of all but a row's own values that decides whether it breaks the check. `version` is the table's.
Digest basis_of_check(const project::Node& node, std::size_t check, const VersionId& version, const Capture& capture);

/// As in `store::Verdict`, for the rows that `entry` has.
Digest basis_of_verdict(const project::Node& node, Stage stage, const store::Entry& entry, const Capture& capture,
                        bool is_sampled = false);

}  // namespace headrace::refresh
