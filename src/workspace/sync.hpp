#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/cancellation.hpp"
#include "refresh/request.hpp"
#include "workspace/report.hpp"

// Landing without a run. Readers see the rows after the next refresh.
namespace headrace::workspace {

struct Synced {
  /// Each with its reading. A source that failed has a problem in its outcome, and the others have landed all the same.
  std::vector<TableReport> sources;
  /// Of a push: its idempotency key, and whether an earlier push had it, so that nothing landed.
  std::string key;
  bool repeated = false;

  [[nodiscard]] std::vector<Problem> problems() const;
};

/// Lands what the named sources offer, or all of them.
Synced sync(Workspace& workspace, const std::vector<std::string>& names, bool yes, const Cancellation& cancellation,
            const refresh::Listener& listener);

/// Appends a file's rows to a source with `push: true`, once for each key. With no key, the file's digest is the key.
/// Throws `AlreadyExists` if the key was used for other bytes.
Synced push(Workspace& workspace, const std::string& name, const fs::path& file, const std::string& key,
            const Cancellation& cancellation, const refresh::Listener& listener);

}  // namespace headrace::workspace
