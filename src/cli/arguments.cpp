#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::cli {
namespace {

void add_selection(CLI::App& command, Arguments& to) {
  command
      .add_option("-s,--select", to.request.selection.select,
                  "Models, as in orders, +orders, orders+, tag:daily, path:models/marts")
      ->type_name("SELECTOR");
  command.add_option("--exclude", to.request.selection.exclude, "Models to leave out")->type_name("SELECTOR");
}

void add_vars(CLI::App& command, Arguments& to) {
  command.add_option("--var", to.request.vars, "Override a var")->type_name("NAME=VALUE")->allow_extra_args(false);
}

void add_run_option(CLI::App& command, Arguments& to) {
  command.add_option("--run", to.run, "A run other than the live one")->type_name("ID");
}

void add_format(CLI::App& command, Arguments& to, const std::vector<std::string>& formats) {
  command.add_option("--format", to.format, fmt("The default is {}", formats.front()))->check(CLI::IsMember(formats));
}

void add_resources(CLI::App& command, Arguments& to) {
  command.add_option("--memory-limit", to.resources.memory_limit, "As in 4GB; work beyond it spills to disk")
      ->type_name("SIZE");
  command.add_option("--threads", to.resources.threads, "The default is one for each core")->check(CLI::Range(1, 1024));
}

void add_refresh_options(CLI::App& command, Arguments& to) {
  add_selection(command, to);
  add_vars(command, to);
  command.add_flag("--everything", to.request.everything, "Compute every model, even if nothing changed");
  command.add_flag("--verify", to.request.verify, "Also compute each shortcut in full, and fail on any difference");
  command.add_flag("--keep-going", to.request.keep_going, "After a failure, finish the independent models");
  command.add_flag("-y,--yes", to.request.yes, "Agree to what would otherwise be asked");
  command.add_option("--as-of", to.as_of, "Reproduce a past time; lands nothing, and does not become live")
      ->type_name("TIME");
  command.add_option("--key", to.request.key, "A repeated key returns the first request's run");
  command.add_option("--reset", to.request.reset, "Discard the past of a merge or history model; it asks first")
      ->type_name("MODEL");
  add_resources(command, to);
}

void add_interval_model(CLI::App& command, Arguments& to) {
  command.add_option("MODEL", to.subject, "An interval model")->required();
}

void add_backfill_options(CLI::App& command, Arguments& to) {
  add_interval_model(command, to);
  command.add_option("--from", to.from, "The start of the range")->type_name("TIME")->required();
  command.add_option("--to", to.to, "Its end, which is excluded; now at the latest")->type_name("TIME")->required();
  add_vars(command, to);
  add_resources(command, to);
}

struct Command {
  const char* name;
  const char* purpose;
  const char* example;
  void (*add_options)(CLI::App&, Arguments&);
};

void add_nothing(CLI::App& /*command*/, Arguments& /*to*/) {}

void add_run(CLI::App& command, Arguments& to) {
  command.add_option("RUN", to.run, "A run's id, its start or end, or 'live'")->required();
}

void add_model(CLI::App& command, Arguments& to) {
  command.add_option("MODEL", to.subject, "A model, source or seed")->required();
  add_run_option(command, to);
}

// clang-format off
constexpr Command kCommands[] = {
    {"init", "Write a small working project, with the data files found there as sources", "init shop",
     [](CLI::App& command, Arguments& to) { command.add_option("DIR", to.subject, "The default is this folder"); }},
    {"refresh", "Bring the tables up to date", "refresh --select +orders --var floor=20", add_refresh_options},
    {"query", "Read the live run, or another", "query \"from orders limit 5\" --format csv",
     [](CLI::App& command, Arguments& to) {
       // An empty argument is an empty query, and not the lack of one.
       command.add_option_function<std::string>("SQL", [&to](const std::string& sql) { to.subject = sql; }, "One query; without it, a prompt opens");
       add_run_option(command, to);
       add_format(command, to, {"table", "csv", "json", "parquet"});
     }},
    {"status", "Show what is live, and how stale it is", "status --json", add_nothing},
    {"runs", "List the runs that are kept, newest first", "runs --limit 5",
     [](CLI::App& command, Arguments& to) {
       command.add_option("--limit", to.limit, "The default is 20, or all with --json")->check(CLI::PositiveNumber);
     }},
    {"show", "Show the report of one run", "show live", add_run},
    {"why", "Say why a model ran, or did not", "why orders", add_model},
    {"parts", "List the files of a table's version", "parts orders", add_model},
    {"intervals", "Show the state of each interval of a model", "intervals daily_totals", add_interval_model},
    {"backfill", "Compute a range of intervals again, and refresh their readers",
     "backfill daily_totals --from 2026-05-01 --to 2026-06-01", add_backfill_options},
    {"graph", "Show what depends on what", "graph --select +orders --format mermaid",
     [](CLI::App& command, Arguments& to) {
       add_selection(command, to);
       add_format(command, to, {"text", "dot", "mermaid"});
     }},
    {"lineage", "Show what a model or column comes from, and what comes from it", "lineage orders.amount",
     [](CLI::App& command, Arguments& to) {
       command.add_option("NAME", to.subject, "MODEL or MODEL.COLUMN")->required();
       add_format(command, to, {"text", "dot", "mermaid"});
     }},
    {"check", "Validate the project without running it", "check",
     [](CLI::App& command, Arguments& to) {
       add_selection(command, to);
       add_vars(command, to);
     }},
    {"cancel", "Stop a pending or running run", "cancel 3fa85f64", add_run},
    {"pin", "Keep readers on a run, or freeze some models at it", "pin 3fa85f64 orders",
     [](CLI::App& command, Arguments& to) {
       add_run(command, to);
       command.add_option("MODEL", to.models, "Freeze only these, in the refreshes to come");
     }},
    {"unpin", "Lift every pin, or those on some models", "unpin",
     [](CLI::App& command, Arguments& to) { command.add_option("MODEL", to.models, "Lift only these pins"); }},
    {"verify", "Read the store against its digests, and name any damage", "verify", add_nothing},
    {"gc", "Remove the runs and files that retention does not keep", "gc --dry-run",
     [](CLI::App& command, Arguments& to) { command.add_flag("--dry-run", to.dry_run, "Only say what would go"); }},
};
// clang-format on

}  // namespace

bool parse_arguments(int count, const char* const* words, Arguments& arguments) {
  // Known before parsing, so that even wrong usage is answered as JSON.
  arguments.json = std::ranges::contains(std::span(words, count), std::string_view("--json"));
  CLI::App app("Headrace keeps a folder of SQL queries fresh.", "headrace");
  app.set_version_flag("--version", "headrace " HEADRACE_VERSION);
  app.add_option("-C", arguments.folder, "Act as if started in this folder")->type_name("DIR");
  app.add_flag("--json", "Answer as JSON");
  app.require_subcommand(1)->footer("Example: headrace -C shop refresh");
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    CLI::App& added = *app.add_subcommand(names.emplace_back(command.name), command.purpose);
    added.footer(fmt("Example: headrace {}", command.example))->fallthrough()->add_flag("--json", "Answer as JSON");
    command.add_options(added, arguments);
  }
  try {
    app.parse(count, words);
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return false;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (!chosen.empty())
      throw Error(Code::Usage, fmt("{}; see `headrace {} --help`", error.what(), chosen[0]->get_name()));
    const std::vector<std::string> rest = app.remaining();
    const std::string nearest = rest.empty() ? "" : suggestion(rest[0], names);
    throw Error(Code::Usage, (rest.empty() ? "give a command" : fmt("unknown command '{}'", rest[0])) +
                                 (nearest.empty() ? "; see `headrace --help`" : nearest));
  }
  arguments.command = app.get_subcommands().at(0)->get_name();
  return true;
}

}  // namespace headrace::cli
