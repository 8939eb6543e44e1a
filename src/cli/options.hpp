#pragma once

#include "cli/call.hpp"
#include "project/selector.hpp"
#include "project/text_merge.hpp"
#include "workspace/refresh.hpp"

// The options that several commands share.
namespace headrace::cli {

void add_selection(Call& call, project::Selection& to);
void add_vars(Call& call, std::vector<std::string>& to);
void add_resources(Call& call, workspace::Resources& to);
void add_yes(Call& call, bool& to);
void add_major(Call& call, bool& to);
/// `--run`; `to` starts as "live".
void add_run_option(Call& call, std::string& to);
/// A required MODEL, and `--run`.
void add_table_of_run(Call& call, std::string& model, std::string& run);
/// A required RUN.
void add_run(Call& call, std::string& to);

/// What the value of a --keep asks for, where `ours` is the word for that side.
project::Favour favour_of(const std::string& keep, std::string_view ours);

/// HEADRACE_USER, or else the name of whoever started the process.
std::string user_name();

}  // namespace headrace::cli
