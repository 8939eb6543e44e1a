#pragma once

#include <optional>
#include <string>
#include <vector>

#include "refresh/execution.hpp"
#include "refresh/planner.hpp"
#include "refresh/precedent.hpp"

// A restatement computes every interval of a model again, though its SQL is as before.
namespace headrace::refresh {

/// Whether the differences in the model's key restate it, and its header has that wait for `approve`.
bool needs_approval(const project::Definition& definition, const project::Node& model,
                    const std::vector<Difference>& found);

/// As in "var floor changed; its restatement waits for `headrace approve daily`".
std::string waiting_reason(const project::Node& model, const std::string& cause);

/// Whether the outcome is that of a model whose restatement waits.
bool is_waiting(const store::Outcome& outcome);

/// The cause, if the run has no leave to restate the model. `before` is the key that its current rows answer. Going
/// back to rows that a kept refresh had needs no leave, but taking those of a preview or a replay does.
std::optional<std::string> unapproved_change(const Execution& execution, NodeIndex index, const Precedent& precedent,
                                             const store::KeyParts& before);

/// Carries the model's old rows. Throws `Usage` for a backfill, which would restate it.
void hold_for_approval(Execution& execution, NodeIndex index, const std::string& cause);

}  // namespace headrace::refresh
