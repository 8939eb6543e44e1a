#include "refresh/check_step.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "checks/contract.hpp"
#include "checks/wording.hpp"
#include "compile/columns.hpp"
#include "refresh/check_basis.hpp"
#include "refresh/inspection.hpp"
#include "refresh/keeping.hpp"
#include "refresh/kept_version.hpp"
#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {
namespace {

using engine::Version;
using project::OnViolation;
using store::Verdict;

class CheckStep {
 public:
  CheckStep(Execution& execution, NodeIndex index, Stage stage)
      : execution_(execution),
        index_(index),
        stage_(stage),
        node_(execution.definition.nodes[index]),
        entry_(execution.manifest.entries[index]),
        verdict_(stage == Stage::Gate ? &store::Entry::verdict : &store::Entry::late_verdict),
        basis_(basis_of_verdict(node_, stage, entry_, execution.capture(), execution.run.is_sampled())) {}

  void run(const Byproducts& byproducts) {
    if (basis_ == Digest() || stands_as_before()) return;
    const Version& version = execution_.slots[index_].version.value();
    if (stage_ == Stage::Gate && (!node_.header.columns.empty() || !node_.probes.empty())) {
      engine::Connection connection(execution_.engine);
      checks::check_columns(connection, node_, version.schema);
    }
    const std::vector<std::size_t> positions = checks_in(node_, stage_);
    const std::string subject = audit_name(entry_, stage_);
    const bool goes_on = !positions.empty() && !execution_.request.everything;
    Draft draft(execution_);
    checks::Findings findings =
        inspect(draft, index_, positions, goes_on ? load_audit(execution_.store.catalog, subject) : store::Audit(),
                byproducts.strays ? *byproducts.strays : kept_strays());

    for (const Version& rows : findings.evidence) keep(draft, rows);
    if (findings.passed) keep(draft, *findings.passed);
    if (!positions.empty() && execution_.run.is_refresh()) {
      execution_.journal.add({}, [subject, id = version.id(), audit = std::move(findings.audit)](const auto& catalog) {
        put_audit(catalog, subject, id, audit);
      });
    }
    findings.verdict.basis = basis_;
    apply(std::move(findings.verdict), std::move(findings.passed));
  }

 private:
  /// Applies the verdict of the run before, if that was on the same basis and all that it names is still there.
  bool stands_as_before() {
    const store::Entry* before = execution_.slots[index_].before;
    if (before == nullptr || execution_.request.everything) return false;
    const bool was_rejected = before->rejection && before->rejection->verdict.basis == basis_;
    const Verdict& verdict = was_rejected ? before->rejection->verdict : before->*verdict_;
    const auto is_there = [&](const VersionId& id) { return find_intact(execution_.store, id).has_value(); };
    if (verdict.basis != basis_ || !std::ranges::all_of(verdict.evidence, is_there)) return false;
    std::optional<Version> passed;
    if (verdict.quarantined > 0 && !was_rejected) {
      passed = find_intact(execution_.store, before->version.value());
      if (!passed) return false;
    }
    apply(verdict, std::move(passed));
    return true;
  }

  [[nodiscard]] std::vector<Version> kept_strays() const {
    std::vector<Version> strays;
    if (stage_ == Stage::Late || node_.header.method != project::Method::Interval) return strays;
    const store::Result result = store::find_result(execution_.store.catalog, entry_.key.value()).value();
    for (const VersionId& id : result.memo.states) {
      const auto rows = find_intact(execution_.store, id);
      if (!rows)
        throw Error(Code::Damaged, "its rows without a time are missing or damaged; refresh with --everything");
      strays.push_back(*rows);
    }
    return strays;
  }

  void apply(Verdict verdict, std::optional<Version> passed) {
    // A check may have moved since the verdict was reached.
    for (store::Violation& violation : verdict.violations) {
      for (const project::Check& check : node_.header.contract.checks) {
        if (check.name == violation.check) std::tie(violation.file, violation.line) = std::tie(check.file, check.line);
      }
    }
    if (const store::Violation* violation = checks::rejecting(verdict)) {
      Problem cause = checks::problem_of(entry_.name, *violation);
      entry_.rejection = {cause, entry_.version, std::move(verdict)};
      throw Error(std::move(cause));
    }
    if (verdict.quarantined > 0) entry_.with_quarantined = entry_.version;
    if (passed) execution_.settle(index_, *std::move(passed));
    entry_.*verdict_ = std::move(verdict);
  }

  Execution& execution_;
  NodeIndex index_;
  Stage stage_;
  const project::Node& node_;
  store::Entry& entry_;
  Verdict store::Entry::* verdict_;
  Digest basis_;
};

/// Whether that check is a `require` whose condition needs only those columns of the table.
bool requires_only(Execution& execution, const project::Node& node, std::size_t position,
                   const engine::Schema& columns) {
  const project::Check& check = node.header.contract.checks[position];
  const project::Node& probe = node.probes[position];
  if (check.demand != project::Demand::Require || !probe.inputs.empty() || columns.empty()) return false;
  engine::Connection connection(execution.engine);
  for (const NodeIndex read : probe.reads) execution.scope.supply(connection, read);
  try {
    check_binding(connection, checks::Rule(execution.definition, node, position, columns), columns);
    return true;
  } catch (const Error& error) {
    if (error.code() != Code::SqlError) throw;
    return false;
  }
}

}  // namespace

void accept(Execution& execution, NodeIndex index, Byproducts byproducts) {
  store::Entry& entry = execution.manifest.entries[index];
  entry.contract = checks::digest_of_contract(execution.definition, execution.definition.nodes[index]);
  CheckStep(execution, index, Stage::Gate).run(byproducts);
  if (!entry.with_quarantined) execution.offer_rows(index, std::move(byproducts.held));
}

void check_late(Execution& execution, NodeIndex index) {
  if (execution.manifest.entries[index].standing == store::Standing::Fresh)
    CheckStep(execution, index, Stage::Late).run({});
}

void check_used_columns(Execution& execution, NodeIndex input, const std::function<bool(const std::string&)>& uses,
                        const std::string& advice) {
  const project::Node& node = execution.definition.nodes[input];
  engine::Connection connection(execution.engine);
  const engine::Schema& schema = execution.slots[input].version->schema;
  const auto is_used = [&](const std::string& name) {
    const engine::Column* column = find_column(schema, name);
    return column != nullptr && uses(column->name);
  };
  const project::Contract& contract = node.header.contract;
  // A fault that would only hold the table has had its consequence.
  const bool is_held = execution.manifest.entries[input].standing == store::Standing::Held;
  if (!is_held || contract.on_violation != OnViolation::Hold) checks::check_columns(connection, node, schema, is_used);

  engine::Schema used_columns = schema;
  std::erase_if(used_columns, [&](const engine::Column& column) { return !is_used(column.name); });
  std::vector<std::size_t> positions = checks::checks_on(node, is_used);
  for (std::size_t i = 0; i < node.probes.size(); ++i) {
    if (requires_only(execution, node, i, used_columns)) positions.push_back(i);
  }
  std::erase_if(positions, [&](std::size_t i) {
    const auto response = contract.checks[i].on_violation;
    return response == OnViolation::Warn || (is_held && response == OnViolation::Hold);
  });
  Draft draft(execution);
  const Verdict verdict = inspect(draft, input, positions, {}).verdict;
  for (const store::Violation& violation : verdict.violations) {
    if (violation.response == OnViolation::Warn) continue;
    Problem problem = checks::problem_of(node.name, violation);
    problem.message += "; its rows are kept from before that check, so " + advice;
    throw Error(std::move(problem));
  }
}

void check_kept_inputs(Execution& execution, NodeIndex index) {
  for (const NodeIndex input : execution.definition.nodes[index].inputs) {
    const store::Entry& entry = execution.manifest.entries[input];
    if (entry.standing == store::Standing::Fresh) continue;
    const Digest contract = checks::digest_of_contract(execution.definition, execution.definition.nodes[input]);
    if (contract == Digest() || contract == entry.contract) continue;
    const project::Node& reader = execution.definition.nodes[index];
    engine::Connection connection(execution.engine);
    const auto used = compile::provenance_of(connection, execution.definition, reader, execution.schema_of())
                          .transform(&sql::Provenance::used);
    const auto uses = [&](const std::string& column) {
      return !used || used->contains({std::to_string(input), column});
    };
    const bool is_held = entry.standing == store::Standing::Held;
    check_used_columns(
        execution, input, uses,
        (is_held ? "remove what holds it before refreshing " : "refresh it together with ") + reader.name);
  }
}

}  // namespace headrace::refresh
