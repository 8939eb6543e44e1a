#include <algorithm>

#include "base/grid.hpp"
#include "base/text.hpp"
#include "read/layouts.hpp"

namespace headrace::read {
namespace {

/// Columns are sized for this many rows at a time.
constexpr std::size_t kRowsPerBlock = 10'000;

class Table final : public Layout {
 public:
  explicit Table(std::vector<AnswerColumn> columns) {
    for (AnswerColumn& column : columns)
      grid_.columns.push_back({std::move(column.name), column.spelling == Spelling::Number});
  }

  void row(Cells cells, std::string& out) override {
    if (grid_.rows.size() == kRowsPerBlock) {
      out += to_text(grid_);
      grid_.rows.clear();
    }
    std::vector<std::string>& texts = grid_.rows.emplace_back();
    for (const auto& cell : cells) texts.emplace_back(cell.value_or("NULL"));
    ++count_;
  }

  void end(std::string& out) override { out += to_text(grid_) + '(' + counted(count_, "row") + ")\n"; }

 private:
  Grid grid_;
  std::int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Layout> begin_table(std::vector<AnswerColumn> columns) {
  return std::make_unique<Table>(std::move(columns));
}

}  // namespace headrace::read
