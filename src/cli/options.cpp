#include "cli/options.hpp"

#include <pwd.h>
#include <unistd.h>
#include <cstdlib>

namespace headrace::cli {

void add_selection(Call& call, project::Selection& to) {
  call.add("-s,--select", to.select, "Models, as in orders, +orders, orders+, tag:daily, path:models/marts")
      .shown_as("SELECTOR");
  call.add("--exclude", to.exclude, "Models to leave out").shown_as("SELECTOR");
}

void add_vars(Call& call, std::vector<std::string>& to) {
  call.add("--var", to, "Override a var").shown_as("NAME=VALUE").one_at_a_time();
}

void add_resources(Call& call, workspace::Resources& to) {
  call.add("--memory-limit", to.memory_limit, "As in 4GB; work beyond it spills to disk").shown_as("SIZE");
  call.add("--threads", to.threads, "The default is one for each core").between(1, 1024);
}

void add_yes(Call& call, bool& to) {
  call.flag("-y,--yes", to, "Agree to what would otherwise be asked");
}

void add_run_option(Call& call, std::string& to) {
  to = "live";
  call.add("--run", to, "A run other than the live one").shown_as("ID");
}

void add_table_of_run(Call& call, std::string& model, std::string& run) {
  call.add("MODEL", model, "A model, source or seed").required();
  add_run_option(call, run);
}

void add_run(Call& call, std::string& to) {
  call.add("RUN", to, "A run's id, its start or end, a preview's name, or 'live'").required();
}

void add_major(Call& call, bool& to) {
  call.flag("--major", to, "Readers stay on the earlier release until this one has a complete run");
}

project::Favour favour_of(const std::string& keep, std::string_view ours) {
  return keep.empty() ? project::Favour::Neither : keep == ours ? project::Favour::Ours : project::Favour::Theirs;
}

std::string user_name() {
  if (const char* given = std::getenv("HEADRACE_USER"); given != nullptr && *given != '\0') return given;
  const passwd* user = ::getpwuid(::getuid());
  return user != nullptr ? user->pw_name : std::to_string(::getuid());
}

}  // namespace headrace::cli
