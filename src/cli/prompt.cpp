#include "cli/prompt.hpp"

#include <editline/readline.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "base/fmt.hpp"
#include "base/grid.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "sql/tokens.hpp"

namespace headrace::cli {
namespace {

/// Nothing at the end of input.
std::optional<std::string> next_line(bool interactive, bool continues) {
  if (!interactive) {
    std::string line;
    return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
  }
  const std::unique_ptr<char, decltype(&std::free)> line(::readline(continues ? "     ...> " : "headrace> "),
                                                         std::free);
  if (line && *line != '\0') ::add_history(line.get());
  return line ? std::optional<std::string>(line.get()) : std::nullopt;
}

void answer_all(read::Reader& reader, std::string_view text, read::Format format) {
  const std::vector<sql::Token> tokens = sql::tokenize(text);
  for (const sql::Tokens statement : sql::split_statements(tokens)) {
    print_answer(reader, text.substr(statement.front().offset, statement.back().end() - statement.front().offset),
                 format);
  }
}

/// Ctrl-C stops the query and not the prompt.
void answer_interactively(read::Reader& reader, std::string_view text, read::Format format,
                          Cancellation& cancellation) {
  const std::jthread watcher([&](const std::stop_token& done) {
    for (; !done.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      if (cancellation.requested()) reader.interrupt();
    }
  });
  try {
    answer_all(reader, text, format);
  } catch (const Error& error) {
    print_problems(error.problems());
  }
}

}  // namespace

read::Format format_named(std::string_view name) {
  using enum read::Format;
  if (name == "parquet" && ::isatty(STDOUT_FILENO) == 1)
    throw Error(Code::Usage, "Parquet is binary; send the output to a file with >");
  return name == "csv" ? Csv : name == "parquet" ? Parquet : name == "json" ? Json : Table;
}

void print_answer(read::Reader& reader, std::string_view sql, read::Format format) {
  for (const std::string& notice : reader.answer(sql, format, print)) print_notice(notice);
}

void run_prompt(read::Reader& reader, read::Format format) {
  const bool interactive = ::isatty(STDIN_FILENO) == 1;
  Cancellation unused;
  Cancellation& cancellation = interactive ? cancel_on_signals() : unused;
  if (interactive) {
    std::signal(SIGTERM, SIG_DFL);
    std::setlocale(LC_CTYPE, "");
    print(fmt("Reading {}. End a query with a semicolon; .tables lists the tables, and .quit leaves.\n",
              reader.run() != nullptr ? "run " + reader.run()->id.text : "no run yet"));
  }
  std::string pending;
  while (true) {
    cancellation.clear();
    const auto line = next_line(interactive, !pending.empty());
    if (cancellation.requested()) {
      pending.clear();
      print("\n");
      continue;
    }
    if (!line || (pending.empty() && (*line == ".quit" || *line == ".exit"))) break;
    if (pending.empty() && *line == ".tables") {
      print(printable(join(reader.table_names(), "\n"), true) + '\n');
      continue;
    }
    pending += *line + '\n';
    if (!interactive && !line->contains(';')) continue;
    const std::vector<sql::Token> tokens = sql::tokenize(pending);
    if (!tokens.empty() && !tokens.back().is(";")) continue;
    interactive ? answer_interactively(reader, pending, format, cancellation) : answer_all(reader, pending, format);
    pending.clear();
  }
  if (!interactive) answer_all(reader, pending, format);
}

}  // namespace headrace::cli
