#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace headrace::cli {

/// Exit codes.
inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kWrongUsage = 2;

class Call;

/// What a command's refusals are about, which decides its exit code.
enum class Refuses : std::uint8_t { Requests, WorkingFiles };

struct Command {
  /// One word, or a group's and its own, as in "patch show".
  const char* name;
  const char* purpose;
  const char* example;
  /// Declares its options, has them parsed, does its work, and returns the exit code. Null for a group.
  int (*run)(Call&);
  Refuses refuses = Refuses::Requests;
};

/// Thrown when the command line asked for help or the version, and has got it.
struct Answered {};

class Option {
 public:
  explicit Option(CLI::Option* raw) : raw_(raw) {}
  Option required();
  /// The word for its value in the help.
  Option shown_as(const std::string& word);
  Option one_of(const std::vector<std::string>& values);
  Option between(std::int64_t least, std::int64_t most);
  /// Of a list: it takes one value each time that it is given.
  Option one_at_a_time();

 private:
  CLI::Option* raw_;
};

/// One command line. Errors in it are thrown as `Usage`.
class Call {
 public:
  explicit Call(std::span<const char* const> words);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// The command that the line names.
  const Command& choose(std::span<const Command> commands);

  /// `name` is as in "-s,--select", or "MODEL" for a positional one. `to` must live until `parse`.
  Option add(const std::string& name, std::string& to, const std::string& help);
  Option add(const std::string& name, std::optional<std::string>& to, const std::string& help);
  Option add(const std::string& name, std::vector<std::string>& to, const std::string& help);
  Option add(const std::string& name, int& to, const std::string& help);
  void flag(const std::string& name, bool& to, const std::string& help);
  /// The first of `formats` is the default. Choosing "json" is the same as --json.
  void add_format(std::string& to, const std::vector<std::string>& formats);
  void parse();

  std::string folder = ".";
  /// Known before parsing, so that even wrong usage is answered as JSON.
  bool json;

 private:
  std::span<const char* const> words_;
  std::unique_ptr<CLI::App> app_;
  CLI::App* chosen_;
  /// As the help for `chosen_` is asked for: "headrace patch".
  std::string path_ = "headrace";
};

}  // namespace headrace::cli
