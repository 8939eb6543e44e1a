#pragma once

#include <string>
#include <string_view>
#include <vector>

// Markdown as GitHub reads it, in which text from data stays text.
namespace headrace {

/// On one line, with nothing in it that formats, links, mentions somebody or ends a cell.
std::string markdown_text(std::string_view text);

/// With a fence that nothing in `code` can close.
std::string markdown_code_block(std::string_view code, std::string_view language = {});

/// Escapes every cell.
std::string markdown_table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows);

}  // namespace headrace
