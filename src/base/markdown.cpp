#include "base/markdown.hpp"

#include "base/fmt.hpp"
#include "base/grid.hpp"

namespace headrace {
namespace {

/// GitHub finds mentions, issues and addresses after it has read the escapes, so those need a break that shows nothing.
constexpr std::string_view kInvisible = "&#8203;";

std::string table_row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) line += ' ' + markdown_text(cell) + " |";
  return line + '\n';
}

}  // namespace

std::string markdown_text(std::string_view text) {
  const std::string plain = printable(text);
  std::string escaped;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    const std::string_view before = std::string_view(plain).substr(0, i);
    const auto is_word = [&](std::size_t at) {
      return at < plain.size() && std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
    };
    const bool is_special = std::string_view(R"(\`*[]<>&|~#$)").contains(c) ||
                            (c == '_' && !(is_word(i - 1) && is_word(i + 1))) || (i == 0 && (c == '-' || c == '+'));
    if (is_special) escaped += '\\';
    escaped += c;
    if (c == '@' || c == '#' || (c == ':' && i + 1 < plain.size() && plain[i + 1] == '/') ||
        (c == 'w' && before.ends_with("ww")))
      escaped += kInvisible;
  }
  return escaped;
}

std::string markdown_code_block(std::string_view code, std::string_view language) {
  std::string fence = "```";
  while (code.contains(fence)) fence += '`';
  return fmt("{0}{1}\n{2}{3}{0}\n", fence, language, code, code.ends_with('\n') ? "" : "\n");
}

std::string markdown_table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows) {
  std::string text = table_row(header) + '|';
  for (std::size_t i = 0; i < header.size(); ++i) text += " --- |";
  text += '\n';
  for (const std::vector<std::string>& row : rows) text += table_row(row);
  return text;
}

}  // namespace headrace
