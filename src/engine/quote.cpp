#include "engine/quote.hpp"

namespace headrace::engine {
namespace {

std::string enclose(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char c : text) quoted.append(c == mark ? 2 : 1, c);
  return quoted + mark;
}

}  // namespace

std::string quote_name(std::string_view name) {
  return enclose(name, '"');
}

std::string quote_text(std::string_view text) {
  return enclose(text, '\'');
}

std::string quote_file(const std::filesystem::path& file) {
  std::string pattern;
  for (const char c : file.native()) {
    pattern += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
  }
  return quote_text(pattern);
}

}  // namespace headrace::engine
