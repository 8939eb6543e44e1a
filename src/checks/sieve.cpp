#include "checks/sieve.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/fmt.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::checks {
namespace {

using engine::Version;
using store::PartAudit;

/// Readers get it under another name, which they choose so that it is free.
constexpr std::string_view kListColumn = "headrace_failed_checks";

/// One rule that rows of a part break.
struct Term {
  std::string name;
  std::string condition;
};

std::string any_of(const std::vector<Term>& terms) {
  std::string sql = "(false";
  for (const Term& term : terms) sql += " OR " + term.condition;
  return sql + ')';
}

/// One of the two kinds of rows that are written for a part.
struct Side {
  std::optional<Version> PartAudit::* rows;
  Digest PartAudit::* decided_by;
  std::function<Version(std::size_t part, const std::vector<Term>&)> write;
};

/// Brings that side of the parts at `positions` up to date.
void sift(const Subject& subject, const std::vector<Count*>& counts, const Positions& positions,
          std::vector<PartAudit>& audits, const Side& side) {
  Positions stale;
  for (const std::size_t part : positions) {
    Hasher hasher;
    for (const Count* count : counts) {
      if (count->tallies[part].rows > 0) hasher.add(count->rule.check.name).add(count->tallies[part].mark);
    }
    const auto& written = audits[part].*side.rows;
    const Digest before = std::exchange(audits[part].*side.decided_by, hasher.finish());
    if (before != hasher.finish() || !written || !subject.parts.intact(*written)) stale.push_back(part);
  }
  std::vector<std::vector<Term>> terms(stale.size());
  for (const Count* count : counts) {
    std::string condition = count->condition;
    for (std::size_t i = 0; i < stale.size(); ++i) {
      if (count->tallies[stale[i]].rows == 0) continue;
      if (condition.empty()) condition = missing_keys_condition(subject, count->rule, stale);
      terms[i].push_back({count->rule.check.name, condition});
    }
  }
  parallel_for(stale.size(), subject.engine.threads(), [&](std::size_t i) {
    std::optional<Version>& kept = audits[stale[i]].*side.rows;
    Version written = side.write(stale[i], terms[i]);
    if (!kept || kept->content() != written.content() || !subject.parts.intact(*kept)) kept = std::move(written);
  });
}

Positions parts_breaking(const std::vector<Count*>& counts, std::size_t parts) {
  Positions positions;
  for (std::size_t i = 0; i < parts; ++i) {
    if (std::ranges::any_of(counts, [&](const Count* count) { return count->tallies[i].rows > 0; }))
      positions.push_back(i);
  }
  return positions;
}

}  // namespace

Version flag_rows(const Subject& subject, const std::vector<Count*>& broken, std::vector<PartAudit>& audits) {
  const auto write = [&](std::size_t part, const std::vector<Term>& terms) {
    std::vector<std::string> names;
    for (const Term& term : terms) {
      const std::string name = engine::quote_text(term.name);
      names.push_back(terms.size() == 1 ? name : fmt("CASE WHEN {} THEN {} END", term.condition, name));
    }
    return subject.write(
        subject.select(fmt("*, list_filter([{}], lambda name: name IS NOT NULL) AS {}", join(names), kListColumn),
                       {part}, any_of(terms)));
  };
  const Positions positions = parts_breaking(broken, audits.size());
  sift(subject, broken, positions, audits, {&PartAudit::flagged, &PartAudit::flagged_by, write});
  Version flagged{audits[positions.at(0)].flagged.value().schema};
  for (const std::size_t part : positions) flagged.append(audits[part].flagged.value());
  return flagged;
}

Version pass_rows(const Subject& subject, const std::vector<Count*>& quarantining, std::vector<PartAudit>& audits) {
  const auto write = [&](std::size_t part, const std::vector<Term>& terms) {
    if (const Version rows = subject.of({part}); subject.without)
      return subject.without(rows,
                             subject.select_from("*", placed_scan_sql(rows, subject.parts.folder()), any_of(terms)));
    return subject.write(subject.select("*", {part}, any_of(terms) + " IS NOT TRUE"), subject.ordered);
  };
  const Side side{&PartAudit::passed, &PartAudit::passed_by, write};
  Positions positions = parts_breaking(quarantining, audits.size());
  sift(subject, quarantining, positions, audits, side);

  // A source's own files can be read together with written parts only if they hold their values in the same way.
  const Version& all = subject.version;
  Version passed{audits[positions.at(0)].passed.value().schema, {}, all.mixed};
  if (all.hive ||
      !std::ranges::equal(all.schema, passed.schema, {}, &engine::Column::encoded, &engine::Column::encoded)) {
    positions.assign_range(std::views::iota(std::size_t{0}, audits.size()));
    sift(subject, quarantining, positions, audits, side);
  }
  for (std::size_t i = 0; i < audits.size(); ++i)
    passed.append(std::ranges::binary_search(positions, i) ? audits[i].passed.value() : subject.of({i}));
  return passed;
}

engine::Schema flagged_schema(engine::Schema schema) {
  schema.push_back({std::string(kListColumn), "VARCHAR[]"});
  return schema;
}

std::string flagged_sql(const std::string& query, const std::string& check) {
  return fmt("SELECT *, [{}] AS {} FROM ({})", engine::quote_text(check), kListColumn, query);
}

}  // namespace headrace::checks
