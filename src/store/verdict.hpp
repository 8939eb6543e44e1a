#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "project/contract.hpp"

// What a run knows of a table's contract.
namespace headrace::store {

/// Of a table, or the outcome of a complete run. A later value outranks an earlier one.
enum class Health : std::uint8_t { Ok, Quarantined, Held };

constexpr std::string_view name_of(Health health) {
  constexpr std::string_view kNames[] = {"ok", "quarantined", "held"};
  return kNames[static_cast<int>(health)];
}

/// One check that rows broke.
struct Violation {
  std::string check;
  /// What was wrong with them, as in "amount is below 0".
  std::string fault;
  /// What was done about it, so `Warn` if they were few enough to be tolerated.
  project::OnViolation response = project::OnViolation::Fail;
  bool tolerated = false;
  std::int64_t rows = 0;
  /// A few of them, as text that is cut short, under those names.
  std::vector<std::string> columns;
  std::vector<std::vector<std::optional<std::string>>> examples;
  /// Where the check is stated.
  std::string file;
  int line = 0;
  Code code = Code::ContractBroken;
  /// Which of the verdict's evidence has them all.
  std::uint32_t evidence = 0;

  auto fields(this auto& self) {
    return std::tie(self.check, self.fault, self.response, self.tolerated, self.rows, self.columns, self.examples,
                    self.file, self.line, self.code, self.evidence);
  }
};

/// What some checks found in one version.
struct Verdict {
  /// Of the rows, the checks and all that those read. All zeros if there was nothing to check.
  Digest basis;
  std::vector<Violation> violations;
  /// Tables of the rows that broke a check. The last column of each lists the names of the checks.
  std::vector<VersionId> evidence;
  /// How many of those rows were not passed on.
  std::int64_t quarantined = 0;

  auto fields(this auto& self) { return std::tie(self.basis, self.violations, self.evidence, self.quarantined); }
};

/// Why a table's new rows were not accepted.
struct Rejection {
  Problem cause;
  /// Both are empty if it failed before it had rows.
  std::optional<VersionId> version;
  Verdict verdict;

  auto fields(this auto& self) { return std::tie(self.cause, self.version, self.verdict); }
};

struct Reference {
  std::string column;
  std::string table;
  std::string target;

  auto fields(this auto& self) { return std::tie(self.column, self.table, self.target); }
};

/// How a table says that its rows are told apart, and tied to others.
struct Keys {
  /// Each `unique` that holds for all rows, so has no `where` or `tolerate` and does more than warn.
  std::vector<std::vector<std::string>> unique;
  std::vector<Reference> references;
  std::optional<project::Edge> edge;

  auto fields(this auto& self) { return std::tie(self.unique, self.references, self.edge); }
};

}  // namespace headrace::store
