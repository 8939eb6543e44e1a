#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/answer.hpp"

// The ways of writing rows as text.
namespace headrace::read {

/// How a column's text is to be taken.
enum class Spelling : std::uint8_t { Text, Number, Json };

struct AnswerColumn {
  std::string name;
  Spelling spelling = Spelling::Text;
};

/// Nothing is NULL.
using Cells = std::span<const std::optional<std::string_view>>;

/// Appends to `out`, which the caller may empty between calls.
class Layout {
 public:
  virtual ~Layout() = default;
  virtual void row(Cells cells, std::string& out) = 0;
  virtual void end(std::string& out) = 0;
};

std::unique_ptr<Layout> begin_csv(const std::vector<AnswerColumn>& columns, std::string& out);
std::unique_ptr<Layout> begin_json(std::vector<AnswerColumn> columns, const Origin& origin, std::string& out);
std::unique_ptr<Layout> begin_table(std::vector<AnswerColumn> columns);

}  // namespace headrace::read
