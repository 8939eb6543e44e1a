#include "store/withdrawals.hpp"

#include "base/fmt.hpp"

namespace headrace::store {
namespace {

constexpr std::string_view kProject = "project";
constexpr std::string_view kRuns = "runs";
constexpr std::string_view kTable = "table";

}  // namespace

void Withdrawals::require_readable() const {
  if (project)
    throw Error(Code::Withdrawn,
                "the project is demoted; `headrace promote` brings it back, and --run reads an old run");
}

std::optional<Problem> Withdrawals::refusal_of(const std::string& identity) const {
  if (!tables.contains(identity)) return std::nullopt;
  return Problem{Code::Withdrawn,
                 fmt("{0} is demoted; `headrace promote {0}` brings it back, and --run reads an old run", identity)};
}

void Withdrawals::require_readable(const std::string& identity) const {
  require_readable();
  if (const auto refusal = refusal_of(identity)) throw Error(*refusal);
}

void Withdrawals::require_runnable() const {
  if (project)
    throw Error(Code::Withdrawn, "the project is demoted, and starts no run; `headrace promote` brings it back");
  if (runs_off) throw Error(Code::Withdrawn, "the project's runs are switched off; `headrace enable` switches them on");
}

Withdrawals load_withdrawals(const Catalog& catalog) {
  Withdrawals withdrawals;
  for (const Row& row :
       catalog.database.query("SELECT kind, name FROM withdrawals WHERE project = $1", {catalog.project})) {
    withdrawals.project |= row.text(0) == kProject;
    withdrawals.runs_off |= row.text(0) == kRuns;
    if (row.text(0) == kTable) withdrawals.tables.insert(row.text(1));
  }
  return withdrawals;
}

void save_withdrawals(const Catalog& catalog, const Withdrawals& withdrawals) {
  const auto add = [&](std::string_view kind, std::string_view name) {
    catalog.database.execute("INSERT INTO withdrawals VALUES ($1, $2, $3)", {catalog.project, kind, name});
  };
  catalog.database.execute("DELETE FROM withdrawals WHERE project = $1", {catalog.project});
  if (withdrawals.project) add(kProject, catalog.project);
  if (withdrawals.runs_off) add(kRuns, catalog.project);
  for (const std::string& table : withdrawals.tables) add(kTable, table);
}

void explain_cancellation(const Catalog& catalog, Problem& problem) {
  if (problem.code == Code::Cancelled && load_withdrawals(catalog).project)
    problem.message = "the run was cancelled, since the project was demoted";
}

}  // namespace headrace::store
