#pragma once

#include <string>
#include <vector>

#include "unit/suite.hpp"
#include "workspace/workspace.hpp"

namespace headrace::workspace {

struct TestRequest {
  /// Of models.
  project::Selection selection;
  /// Only the tests with this in their name, in any letter case.
  std::string name;
  std::vector<std::string> vars;
};

struct TestReport {
  /// In the order of their files.
  std::vector<unit::Outcome> tests;
  double seconds = 0;
  std::vector<std::string> notices;

  [[nodiscard]] std::int64_t count(unit::Verdict verdict) const;
  [[nodiscard]] bool ok() const { return count(unit::Verdict::Passed) == std::ssize(tests); }
};

/// Runs the unit tests on the working files. It neither reads nor writes the workspace. Throws all that is wrong with
/// the project, or with the form of any test.
TestReport run_tests(const Workspace& workspace, const TestRequest& request);

}  // namespace headrace::workspace
