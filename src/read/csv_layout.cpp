#include <algorithm>

#include "read/layouts.hpp"

namespace headrace::read {
namespace {

class Csv final : public Layout {
 public:
  void row(Cells cells, std::string& out) override {
    for (const auto& cell : cells) {
      if (cell) append(*cell, out);
      out += ',';
    }
    out.back() = '\n';
  }

  void end(std::string& /*out*/) override {}

 private:
  /// Empty text is quoted, to tell it from NULL.
  static void append(std::string_view text, std::string& out) {
    if (!text.empty() &&
        std::ranges::none_of(text, [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; })) {
      out += text;
      return;
    }
    out += '"';
    for (const char c : text) out.append(c == '"' ? 2 : 1, c);
    out += '"';
  }
};

}  // namespace

std::unique_ptr<Layout> begin_csv(const std::vector<AnswerColumn>& columns, std::string& out) {
  std::vector<std::optional<std::string_view>> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [](const AnswerColumn& column) { return std::string_view(column.name); });
  auto csv = std::make_unique<Csv>();
  csv->row(names, out);
  return csv;
}

}  // namespace headrace::read
