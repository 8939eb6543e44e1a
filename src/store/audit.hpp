#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/version.hpp"
#include "store/database.hpp"

// What the last checks of a table found in each of its parts, so that the next ones can pass over those parts.
namespace headrace::store {

/// The rows of one part that break one check.
struct Tally {
  std::int64_t rows = 0;
  /// For the same part, equal marks mean the same rows.
  Digest mark;

  auto fields(this auto& self) { return std::tie(self.rows, self.mark); }
};

/// Texts that sort as a column's least and greatest value do. Both are empty if it has only NULLs.
struct Bounds {
  std::string column;
  std::string low;
  std::string high;

  auto fields(this auto& self) { return std::tie(self.column, self.low, self.high); }
};

struct PartAudit {
  Digest identity;
  /// One for each of the audit's checks.
  std::vector<Tally> tallies;
  std::vector<Bounds> bounds;
  /// Its rows that broke a check, and a digest of what decided them.
  std::optional<engine::Version> flagged;
  Digest flagged_by;
  /// The same for the rows that it passes on, if they had to be written apart.
  std::optional<engine::Version> passed;
  Digest passed_by;

  auto fields(this auto& self) {
    return std::tie(self.identity, self.tallies, self.bounds, self.flagged, self.flagged_by, self.passed,
                    self.passed_by);
  }
};

struct CheckAudit {
  /// Of all but a row's own values that decides whether it breaks the check.
  Digest basis;
  /// Of a reference to whole numbers without gaps: the first and the last.
  std::optional<std::pair<std::int64_t, std::int64_t>> span;

  auto fields(this auto& self) { return std::tie(self.basis, self.span); }
};

struct Audit {
  /// Of the table's columns. The rest means nothing for other ones.
  Digest shape;
  std::vector<CheckAudit> checks;
  std::vector<PartAudit> parts;

  auto fields(this auto& self) { return std::tie(self.shape, self.checks, self.parts); }
};

/// Replaces the subject's last audit. It is forgotten once `version` is collected.
void put_audit(const Catalog& catalog, std::string_view subject, const VersionId& version, const Audit& audit);
/// Empty if there is none.
Audit load_audit(const Catalog& catalog, std::string_view subject);

}  // namespace headrace::store
