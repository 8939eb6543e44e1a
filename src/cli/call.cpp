#include "cli/call.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "base/text.hpp"

namespace headrace::cli {
namespace {

/// The words that may name a command, without the options that may stand before them.
std::vector<std::string> leading_names(std::span<const char* const> words) {
  std::vector<std::string> names;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "-C") {
      ++i;
    } else if (!word.starts_with('-')) {
      names.emplace_back(word);
    } else if (word != "--json" && !word.starts_with("-C")) {
      break;
    }
  }
  return names;
}

}  // namespace

Option Option::required() {
  return Option(raw_->required());
}

Option Option::shown_as(const std::string& word) {
  return Option(raw_->type_name(word));
}

Option Option::one_of(const std::vector<std::string>& values) {
  return Option(raw_->check(CLI::IsMember(values)));
}

Option Option::between(std::int64_t least, std::int64_t most) {
  return Option(raw_->check(CLI::Range(least, most)));
}

Option Option::one_at_a_time() {
  return Option(raw_->allow_extra_args(false));
}

Call::Call(std::span<const char* const> words)
    : json(std::ranges::contains(words, std::string_view("--json"))),
      words_(words),
      app_(std::make_unique<CLI::App>("Headrace keeps a folder of SQL queries fresh.", "headrace")),
      chosen_(app_.get()) {
  app_->set_version_flag("--version", "headrace " HEADRACE_VERSION);
  app_->add_option("-C", folder, "Act as if started in this folder")->type_name("DIR");
  app_->add_flag("--json", "Answer as JSON");
  app_->footer("Example: headrace -C shop refresh");
}

Call::~Call() = default;

const Command& Call::choose(std::span<const Command> commands) {
  const auto enter = [&](const Command& command, const std::string& word) {
    CLI::App* added = chosen_->add_subcommand(word, command.purpose);
    added->footer(fmt("Example: headrace {}", command.example))->fallthrough()->add_flag("--json", "Answer as JSON");
    return added;
  };
  std::string group;
  std::string unknown;
  for (const std::string& word : leading_names(words_)) {
    const auto found = std::ranges::find(commands, group + word, &Command::name);
    if (found == commands.end()) {
      unknown = word;
      break;
    }
    chosen_ = enter(*found, word);
    path_ += ' ' + word;
    if (found->run != nullptr) return *found;
    group += word + ' ';
  }
  std::vector<std::string> names;
  for (const Command& command : commands) {
    const std::string name = command.name;
    if (name.starts_with(group) && name.find(' ', group.size()) == std::string::npos)
      enter(command, names.emplace_back(name.substr(group.size())));
  }
  if (unknown.empty()) parse();
  const std::string nearest = unknown.empty() ? "" : suggestion(unknown, names);
  throw Error(Code::Usage, (unknown.empty() ? "give a command" : fmt("unknown command '{}'", unknown)) +
                               (nearest.empty() ? fmt("; see `{} --help`", path_) : nearest));
}

Option Call::add(const std::string& name, std::string& to, const std::string& help) {
  return Option(chosen_->add_option(name, to, help));
}

Option Call::add(const std::string& name, std::optional<std::string>& to, const std::string& help) {
  // An empty argument is an empty text, and not the lack of one.
  return Option(chosen_->add_option_function<std::string>(name, [&to](const std::string& text) { to = text; }, help));
}

Option Call::add(const std::string& name, std::vector<std::string>& to, const std::string& help) {
  return Option(chosen_->add_option(name, to, help));
}

Option Call::add(const std::string& name, int& to, const std::string& help) {
  return Option(chosen_->add_option(name, to, help));
}

void Call::flag(const std::string& name, bool& to, const std::string& help) {
  chosen_->add_flag(name, to, help);
}

void Call::add_format(std::string& to, const std::vector<std::string>& formats) {
  to = json && std::ranges::contains(formats, "json") ? "json" : formats.front();
  const auto take = [this, &to](const std::string& format) {
    to = format;
    json |= format == "json";
  };
  Option(chosen_->add_option_function<std::string>("--format", take, fmt("The default is {}", formats.front())))
      .one_of(formats);
}

void Call::parse() {
  try {
    app_->parse(static_cast<int>(words_.size()), words_.data());
  } catch (const CLI::Success& answer) {
    app_->exit(answer);
    throw Answered{};
  } catch (const CLI::ParseError& error) {
    throw Error(Code::Usage, fmt("{}; see `{} --help`", error.what(), path_));
  }
}

}  // namespace headrace::cli
