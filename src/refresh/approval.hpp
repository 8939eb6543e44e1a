#pragma once

#include "refresh/execution.hpp"
#include "refresh/planner.hpp"

// A restatement computes every interval of a model again, though its SQL is as before.
namespace headrace::refresh {

/// Whether the differences in the model's key restate it, and its header has that wait for `approve`.
bool needs_approval(const project::Definition& definition, const project::Node& model,
                    const std::vector<Difference>& found);

/// As in "var floor changed; its restatement waits for `headrace approve daily`".
std::string waiting_reason(const project::Node& model, const std::string& cause);

/// If the run has no leave to restate the model, carries its old rows and returns true. Throws `Usage` for a backfill
/// that would restate it.
bool hold_for_approval(Execution& execution, NodeIndex index, const std::vector<Difference>& found,
                       const std::string& cause);

}  // namespace headrace::refresh
