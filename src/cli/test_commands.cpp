#include "cli/test_output.hpp"
// After the answers that `answer` must find.
#include "cli/answers.hpp"
#include "cli/options.hpp"

namespace headrace::cli {
namespace {

int test_command(Call& call) {
  workspace::TestRequest request;
  std::vector<std::string> models;
  std::string junit;
  call.add("SELECTOR", models, "The same as --select");
  add_selection(call, request.selection);
  call.add("-k,--name", request.name, "Only the tests with this in their name").shown_as("TEXT");
  add_vars(call, request.vars);
  call.add("--junit", junit, "Also write the results there, as JUnit XML").shown_as("FILE");
  call.parse();
  request.selection.select.append_range(models);
  const workspace::TestReport report = run_tests(workspace::Workspace(call.folder), request);
  answer(call, report);
  if (!junit.empty()) {
    const fs::path file = fs::path(call.folder) / junit;
    fs::create_directories(file.parent_path());
    write_file(file, as_junit(report));
  }
  return report.ok() ? kDone : kFailed;
}

}  // namespace

std::vector<Command> test_commands() {
  return {
      {"test", "Run the unit tests", "test --select orders+ --junit results.xml", test_command, Refuses::WorkingFiles}};
}

}  // namespace headrace::cli
