#pragma once

#include <vector>

#include "project/definition.hpp"
#include "unit/test_files.hpp"

namespace headrace::unit {

/// A table whose rows a test supplies.
struct StandIn {
  /// In the cutout, and in the whole project.
  project::NodeIndex index = 0;
  project::NodeIndex original = 0;
  /// Null if the test leaves it out.
  const Given* given = nullptr;
};

/// A test's model as a project of its own: the model last, the views and macros that are planned inside it, and a
/// plain table in place of everything else that it reads. It has the test's vars, and no checks.
struct Cutout {
  project::Definition definition;
  std::vector<StandIn> stand_ins;
  /// Of a merge or history model; null if it starts empty.
  const Given* past = nullptr;

  [[nodiscard]] project::NodeIndex index() const {
    return static_cast<project::NodeIndex>(definition.nodes.size() - 1);
  }
  [[nodiscard]] const project::Node& model() const { return definition.nodes.back(); }
};

/// Throws `InvalidTest` if the test does not fit the model's place in the project, or its kind.
Cutout cut_out(const project::Definition& whole, project::NodeIndex model, const Test& test);

}  // namespace headrace::unit
