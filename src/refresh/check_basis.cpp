#include "refresh/check_basis.hpp"

#include "checks/contract.hpp"
#include "project/probes.hpp"

namespace headrace::refresh {

using project::Demand;

std::vector<std::size_t> checks_in(const project::Node& node, Stage stage) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < node.probes.size(); ++i) {
    if (is_late(node, i) == (stage == Stage::Late)) positions.push_back(i);
  }
  return positions;
}

std::string audit_name(const store::Entry& entry, Stage stage) {
  return (stage == Stage::Gate ? "gate " : "late ") + entry.identity();
}

project::OnViolation response_to(const project::Check& check, bool is_sampled) {
  const bool needs_all_rows = check.demand == Demand::References || check.demand == Demand::Query;
  return is_sampled && needs_all_rows ? project::OnViolation::Warn : check.on_violation.value();
}

Digest basis_of_check(const project::Node& node, std::size_t check, const VersionId& version, const Capture& capture) {
  Hasher hasher;
  hasher.add(checks::digest_of_demand(capture.definition, node, check));
  hasher.add(key_of(key_parts_of(node.probes[check], capture)).digest);
  if (node.header.contract.checks[check].reads_this) hasher.add(version.digest);
  return hasher.finish();
}

Digest basis_of_verdict(const project::Node& node, Stage stage, const store::Entry& entry, const Capture& capture,
                        bool is_sampled) {
  const std::vector<std::size_t> positions = checks_in(node, stage);
  const bool has_times = stage == Stage::Gate && node.header.method == project::Method::Interval;
  const bool has_columns = stage == Stage::Gate && !(node.header.columns.empty() && node.probes.empty());
  if (positions.empty() && !has_times && !has_columns) return {};

  const VersionId version = (stage == Stage::Gate ? entry.computed() : entry.version).value();
  Hasher hasher;
  hasher.add(version.digest).add(checks::digest_of_contract(capture.definition, node));
  // The key stands for the rows that belong to no interval.
  if (has_times) hasher.add(entry.key.value().digest).add(name_of(node.header.contract.on_violation.value()));
  for (const std::size_t position : positions) {
    hasher.add(basis_of_check(node, position, version, capture));
    hasher.add(name_of(response_to(node.header.contract.checks[position], is_sampled)));
  }
  return hasher.finish();
}

}  // namespace headrace::refresh
