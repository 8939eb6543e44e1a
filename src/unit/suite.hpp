#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/selector.hpp"
#include "unit/comparison.hpp"
#include "unit/input_columns.hpp"

namespace headrace::unit {

enum class Verdict : std::uint8_t { Passed, Failed, Error };

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::string_view kNames[] = {"passed", "failed", "error"};
  return kNames[static_cast<int>(verdict)];
}

struct Outcome {
  std::string name;
  std::string model;
  std::string file;
  int line = 0;
  double seconds = 0;
  Difference difference;
  /// Why it could not run.
  std::optional<Problem> problem;
  std::vector<std::string> notices;

  [[nodiscard]] Verdict verdict() const {
    return problem ? Verdict::Error : difference.empty() ? Verdict::Passed : Verdict::Failed;
  }
};

/// A test, with its model's place in the definition.
struct Case {
  Test test;
  project::NodeIndex model = 0;
};

/// The project's tests of the `chosen` models. Adds to `problems` what is wrong with any test's form or model's name.
std::vector<Case> load_cases(const project::Definition& definition, const project::NodeSet& chosen,
                             std::vector<Problem>& problems);

/// Adds to `problems` each test that does not fit its model's inputs or columns. Runs none.
void check_cases(engine::Connection& connection, const project::Definition& definition, const std::vector<Case>& cases,
                 const ProjectColumns& columns, std::vector<Problem>& problems);

/// Runs them side by side. `options` are those of the site's engine, which must be unused but for parsing. A test that
/// fixes no time runs at `now`.
std::vector<Outcome> run_cases(const project::Definition& definition, const std::vector<Case>& cases,
                               const sources::Site& site, const engine::Options& options, Timestamp now);

}  // namespace headrace::unit
