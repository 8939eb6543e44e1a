#include <unistd.h>

#include "cli/options.hpp"
#include "cli/prompt.hpp"
#include "workspace/query.hpp"

namespace headrace::cli {
namespace {

int query_command(Call& call) {
  using read::Format;
  std::optional<std::string> sql;
  std::string run;
  std::string name;
  call.add("SQL", sql, "One query; without it, a prompt opens");
  add_run_option(call, run);
  call.add_format(name, {"table", "csv", "json", "parquet"});
  call.parse();
  workspace::Workspace workspace(call.folder);
  const Format format = name == "csv"       ? Format::Csv
                        : name == "parquet" ? Format::Parquet
                        : name == "json"    ? Format::Json
                                            : Format::Table;
  if (format == Format::Parquet && (!sql || ::isatty(STDOUT_FILENO) == 1))
    throw Error(Code::Usage, "Parquet is binary; give one query, and send the output to a file with >");
  const auto reader = open_reader(workspace, run);
  sql ? print_answer(*reader, *sql, format) : run_prompt(*reader, format);
  return kDone;
}

}  // namespace

std::vector<Command> query_commands() {
  return {{"query", "Read the live run, or another", "query \"from orders limit 5\" --format csv", query_command}};
}

}  // namespace headrace::cli
