#include "checks/wording.hpp"

#include <ranges>

#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::checks {
namespace {

constexpr int kExamplesInAProblem = 3;
constexpr int kColumnsInALine = 3;

}  // namespace

std::string summary_of(const store::Violation& violation) {
  return fmt("check '{}' is broken by {}: {}", violation.check, counted(violation.rows, "row"), violation.fault);
}

std::string examples_of(const store::Violation& violation, int count) {
  std::vector<std::string> rows;
  for (const auto& example : violation.examples | std::views::take(count)) {
    std::vector<std::string> cells;
    for (const auto& [name, value] : std::views::zip(violation.columns, example) | std::views::take(kColumnsInALine))
      cells.push_back(fmt("{} = {}", name, value.value_or("NULL")));
    if (cells.size() < example.size()) cells.emplace_back("…");
    rows.push_back(fmt("({})", join(cells)));
  }
  return join(rows, " and ");
}

Problem problem_of(const std::string& table, const store::Violation& violation) {
  return {violation.code,
          fmt("{}: {}, as in {}", table, summary_of(violation), examples_of(violation, kExamplesInAProblem)),
          violation.file, violation.line};
}

}  // namespace headrace::checks
