#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/time.hpp"
#include "project/changes.hpp"
#include "store/database.hpp"

namespace headrace::store {

/// Stored, so new values go at the end.
enum class PatchState : std::uint8_t { Draft, Proposed, Published, Shelved };

constexpr std::string_view name_of(PatchState state) {
  constexpr std::string_view kNames[] = {"draft", "proposed", "published", "shelved"};
  return kNames[static_cast<int>(state)];
}

/// Where a patch that installs a bundle comes from.
struct Delivery {
  std::string project;
  std::string release;
  /// Names the list of the bundle's files.
  Digest files;
  /// The bundle started the project, so the first release takes it in, however that is published.
  bool founds_project = false;

  auto fields(this auto& self) { return std::tie(self.project, self.release, self.files, self.founds_project); }
};

struct Patch {
  /// In lower case.
  std::string name;
  std::string author;
  std::string description;
  PatchState state = PatchState::Draft;
  /// Counts from 1 the times that its changes were set.
  std::int32_t revision = 0;
  Timestamp updated_at;
  /// Each holds the text that it was made against, so the patch can move onto any release.
  project::Changes changes;
  /// The release that it became.
  std::string release;
  std::optional<Delivery> delivery;

  auto fields(this auto& self) {
    return std::tie(self.name, self.author, self.description, self.state, self.revision, self.updated_at, self.changes,
                    self.release, self.delivery);
  }
};

void put_patch(const Catalog& catalog, const Patch& patch);
std::optional<Patch> find_patch(const Catalog& catalog, std::string_view name);
/// In order of name.
std::vector<Patch> all_patches(const Catalog& catalog);

}  // namespace headrace::store
