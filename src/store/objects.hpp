#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/version.hpp"
#include "project/project_files.hpp"
#include "store/database.hpp"
#include "store/manifest.hpp"

// The catalog's immutable objects, each stored once under its digest.
namespace headrace::store {

/// Its parts must be durable already.
void put_version(const Catalog& catalog, const engine::Version& version);
/// Nothing if it was collected.
std::optional<engine::Version> find_version(const Catalog& catalog, const VersionId& id);
/// The same, or throws `VersionGone`, naming `table`.
engine::Version load_version(const Catalog& catalog, const VersionId& id, std::string_view table);
std::vector<VersionId> all_versions(const Catalog& catalog);

Digest put_manifest(const Catalog& catalog, const Manifest& manifest);
Manifest load_manifest(const Catalog& catalog, const Digest& id);
std::vector<Digest> all_manifests(const Catalog& catalog);

void remove_version(const Catalog& catalog, const VersionId& id);
void remove_manifest(const Catalog& catalog, const Digest& id);

/// The number of the release that has these files, as in "1.4": the newest, or else a new one after it.
std::string publish_release(const Catalog& catalog, const std::vector<project::ProjectFile>& files);
/// Whether that release has exactly these files.
bool release_has(const Catalog& catalog, std::string_view release, const std::vector<project::ProjectFile>& files);

/// A sentence for each object whose bytes no longer match its digest.
std::vector<std::string> damaged_objects(const Catalog& catalog);

}  // namespace headrace::store
