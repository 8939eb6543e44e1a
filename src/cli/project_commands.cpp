#include "cli/answers.hpp"
#include "cli/options.hpp"

namespace headrace::cli {
namespace {

using workspace::Workspace;

int answer_diagram(const Call& call, const std::string& format, const workspace::Diagram& diagram) {
  if (call.json || format == "text") return answer(call, diagram);
  std::ranges::for_each(diagram.notices, print_notice);
  print(format == "dot" ? as_dot(diagram) : as_mermaid(diagram));
  return kDone;
}

int init_command(Call& call) {
  std::string folder = ".";
  call.add("DIR", folder, "The default is this folder");
  call.parse();
  return answer(call, workspace::init(fs::path(call.folder) / folder));
}

int check_command(Call& call) {
  project::Selection selection;
  std::vector<std::string> vars;
  add_selection(call, selection);
  add_vars(call, vars);
  call.parse();
  Workspace workspace(call.folder);
  return answer(call, check(workspace, selection, vars));
}

int graph_command(Call& call) {
  project::Selection selection;
  std::string format;
  add_selection(call, selection);
  call.add_format(format, {"text", "dot", "mermaid"});
  call.parse();
  Workspace workspace(call.folder);
  return answer_diagram(call, format, graph(workspace, selection));
}

int lineage_command(Call& call) {
  std::string name;
  std::string format;
  call.add("NAME", name, "MODEL or MODEL.COLUMN").required();
  call.add_format(format, {"text", "dot", "mermaid"});
  call.parse();
  Workspace workspace(call.folder);
  return answer_diagram(call, format, lineage(workspace, name));
}

}  // namespace

std::vector<Command> project_commands() {
  return {
      {"init", "Write a small working project, with the data files found there as sources", "init shop", init_command},
      {"check", "Validate the project without running it", "check", check_command, Refuses::WorkingFiles},
      {"graph", "Show what depends on what", "graph --select +orders --format mermaid", graph_command,
       Refuses::WorkingFiles},
      {"lineage", "Show what a model or column comes from, and what comes from it", "lineage orders.amount",
       lineage_command, Refuses::WorkingFiles},
  };
}

}  // namespace headrace::cli
