#include "base/fmt.hpp"
#include "base/text.hpp"
#include "cli/options.hpp"
#include "cli/prompt.hpp"
#include "cli/terminal.hpp"
#include "project/row_text.hpp"
#include "workspace/call.hpp"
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
  const Format format = format_named(name);
  if (format == Format::Parquet && !sql)
    throw Error(Code::Usage, "Parquet is binary; give one query, and send the output to a file with >");
  const auto reader = open_reader(workspace, run);
  sql ? print_answer(*reader, *sql, format) : run_prompt(*reader, format);
  return kDone;
}

std::string what_was_read(const read::Origin& origin) {
  if (origin.reads == read::Reads::Run) return "read run " + origin.run.value().text;
  std::vector<std::string> sources;
  sources.reserve(origin.landed.size());
  for (const auto& [name, time] : origin.landed) sources.push_back(fmt("{} of {}", name, to_text(time)));
  return "read the newest landed sources: " + (sources.empty() ? "none" : join(sources));
}

int call_command(Call& call) {
  workspace::CallRequest request{.viewer = {.person = user_name()}};
  std::vector<std::string> params;
  std::string format;
  call.add("NAME", request.name, "A model with 'kind: query'").required();
  call.add("-p,--param", params, "The value of a parameter").shown_as("NAME=VALUE").one_at_a_time();
  add_run_option(call, request.run);
  call.add("--team", request.viewer.team, "With this team's settings").shown_as("NAME");
  call.add_format(format, {"table", "csv", "json", "parquet"});
  call.parse();
  request.params = project::row_of_assignments(params);
  request.format = format_named(format);
  workspace::Workspace workspace(call.folder);
  const read::Origin origin = call_model(workspace, request, print);
  if (request.format != read::Format::Json) print_notice(what_was_read(origin));
  std::ranges::for_each(origin.notices, print_notice);
  return kDone;
}

}  // namespace

std::vector<Command> query_commands() {
  return {{"query", "Read the live run, or another", "query \"from orders limit 5\" --format csv", query_command},
          {"call", "Run a query model", "call orders_of_day --param day=2026-05-06", call_command}};
}

}  // namespace headrace::cli
