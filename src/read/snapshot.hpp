#pragma once

#include <functional>
#include <map>
#include <string_view>
#include "store/leases.hpp"
#include "store/manifest.hpp"
#include "store/run.hpp"
#include "store/store.hpp"
#include "store/withdrawals.hpp"

namespace headrace::read {

/// A run and all that it holds, safe from collection for as long as this lives.
struct Snapshot {
  store::Lease lease;
  store::Run run;
  /// Empty if the run never got as far as having one.
  store::Manifest manifest;
  /// If the manifest has the names of a release after the run's own: its number, and why some entries' rows are stale.
  std::string later_release;
  std::map<std::uint32_t, std::string> stale;
  /// For each table whose contract that release changed: throws if the columns that a read uses break the new one.
  std::map<std::uint32_t, std::function<void(const std::function<bool(const std::string& column)>& is_used)>> unchecked;
  /// What its readers may not see. Nothing, unless it was opened as the live run.
  store::Withdrawals withdrawn;
  /// The versions of some entries, which the catalog need not have.
  std::map<std::uint32_t, engine::Version> unrecorded;
};

/// The run that a user names, in any state: an id, its start or end, a name, or `live`. Throws `UnknownRun`,
/// `RunExpired`, or `NoRun` when there is no live one. Only through `live` do its tables have the names of today.
Snapshot open_run(store::Store& store, std::string_view name);

/// Throws `RunNotComplete` unless the run's tables may be read.
void require_complete(const store::Run& run);

/// Throws `Damaged` unless all its files are as they were written.
void require_intact(store::Parts& parts, const engine::Version& version, std::string_view table);

/// What every display of a sampled run says.
std::string sample_notice(const store::Run& run);

inline constexpr std::string_view kLive = "live";

[[noreturn]] void refuse_for_lack_of_runs();

}  // namespace headrace::read
