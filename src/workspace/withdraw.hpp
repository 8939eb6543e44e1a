#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/withdrawals.hpp"
#include "workspace/workspace.hpp"

// Taking a project or its tables out of service, and back. Each may be repeated. Those that take several names try
// them all.
namespace headrace::workspace {

struct Withdrawn {
  struct Table {
    std::string name;
    /// Why it was refused.
    std::optional<Problem> problem;
  };

  /// What became of each table that was not refused, as in "demoted".
  std::string verb;
  std::vector<Table> tables;
  /// The runs that were asked to stop.
  std::vector<RunId> cancelled;
  /// As things now stand.
  store::Withdrawals state;
  std::vector<std::string> notices;

  [[nodiscard]] bool ok() const;
};

/// With no names, they act on the project.
Withdrawn demote(Workspace& workspace, const std::vector<std::string>& names);
Withdrawn promote(Workspace& workspace, const std::vector<std::string>& names);

/// Runs that have begun go on.
Withdrawn switch_runs(Workspace& workspace, bool on);

inline constexpr const char* kArchiveConfirmation = "DELETE";

/// Hides demoted tables and frees their names. Throws `ConfirmationRequired` unless `confirmation` is that word.
Withdrawn archive(Workspace& workspace, const std::vector<std::string>& names, const std::string& confirmation);

}  // namespace headrace::workspace
