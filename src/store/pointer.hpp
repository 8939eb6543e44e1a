#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/ids.hpp"
#include "base/time.hpp"
#include "store/database.hpp"

// The only things in a catalog that move.
namespace headrace::store {

struct Pointer {
  /// The newest complete refresh.
  std::optional<RunId> newest;
  std::optional<RunId> pinned;
  /// The runs at which single models are frozen, by lower-case name.
  std::map<std::string, RunId> pinned_models;
  /// When retention was last applied.
  Timestamp collected_at;

  /// What readers get.
  [[nodiscard]] const std::optional<RunId>& live() const { return pinned ? pinned : newest; }
};

/// Does nothing if the catalog has the project.
void add_project(const Catalog& catalog, Timestamp now);

Pointer load_pointer(const Catalog& catalog);
void set_newest(const Catalog& catalog, const RunId& run);
void set_pinned(const Catalog& catalog, const std::optional<RunId>& run);
void set_pinned_model(const Catalog& catalog, const std::string& model, const std::optional<RunId>& run);
void set_collected_at(const Catalog& catalog, Timestamp time);

}  // namespace headrace::store
