#pragma once

#include <optional>
#include <string>

#include "refresh/source_plan.hpp"
#include "workspace/workspace.hpp"

// What can be said of sources without landing them.
namespace headrace::workspace {

class SourceLookout {
 public:
  SourceLookout(Workspace& workspace, engine::Engine& engine);

  [[nodiscard]] refresh::SourcePlan plan(const project::Definition& definition, const project::NodeSet& wanted,
                                         const refresh::Resync& resync = {}) const;

  /// Nothing where only fetching rows would tell.
  [[nodiscard]] std::optional<engine::Schema> columns(const project::Node& source) const;

  [[nodiscard]] store::Freshness freshness(const project::Node& source) const;

  /// What a refresh is known to find beyond `read`, a landing that a run read. Empty if nothing.
  [[nodiscard]] std::string changes_since(const project::Node& source, const store::Landing& read) const;

 private:
  const store::Store* store_;
  Timestamp now_;
  store::FileDigests no_digests_{{}};
  store::Parts no_parts_;
  Cancellation never_;
  sources::Site site_;
};

}  // namespace headrace::workspace
