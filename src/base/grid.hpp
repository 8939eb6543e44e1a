#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headrace {

/// Text in aligned columns.
struct Grid {
  struct Column {
    std::string title;
    bool align_right = false;
  };
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

/// The titles and a rule, unless all titles are empty, then a line for each row.
std::string to_text(const Grid& grid);

/// Spells out control characters, so that text from data cannot steer a terminal.
std::string printable(std::string_view text, bool keep_line_breaks = false);

}  // namespace headrace
