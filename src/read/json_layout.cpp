#include <algorithm>
#include <nlohmann/json.hpp>

#include "read/layouts.hpp"

namespace headrace::read {
namespace {

void append_text(std::string_view text, std::string& out) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; })) {
    out += nlohmann::json(text).dump();
  } else {
    out.append(1, '"').append(text).append(1, '"');
  }
}

/// JSON has no NaN or infinity, so a value that holds one stays text.
bool is_json(std::string_view text, Spelling spelling) {
  if (spelling == Spelling::Number) return text.back() >= '0' && text.back() <= '9';
  return spelling == Spelling::Json && nlohmann::json::accept(text);
}

class Json final : public Layout {
 public:
  explicit Json(std::vector<AnswerColumn> columns) : columns_(std::move(columns)) {}

  void row(Cells cells, std::string& out) override {
    out += std::exchange(has_rows_, true) ? ",\n[" : "\n[";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!cells[i]) {
        out += "null";
      } else if (is_json(*cells[i], columns_[i].spelling)) {
        // A DECIMAL with no whole digits is spelled `.5`.
        const std::size_t sign = cells[i]->starts_with('-') ? 1 : 0;
        out.append(cells[i]->substr(0, sign))
            .append(cells[i]->substr(sign).starts_with('.') ? "0" : "")
            .append(cells[i]->substr(sign));
      } else {
        append_text(*cells[i], out);
      }
      out += ',';
    }
    out.back() = ']';
  }

  void end(std::string& out) override { out += "]}\n"; }

 private:
  std::vector<AnswerColumn> columns_;
  bool has_rows_ = false;
};

}  // namespace

std::unique_ptr<Layout> begin_json(std::vector<AnswerColumn> columns, const Origin& origin, std::string& out) {
  nlohmann::json names = nlohmann::json::array();
  for (const AnswerColumn& column : columns) names.push_back(column.name);
  out += R"({"format":1,"run":)" + (origin.run ? nlohmann::json(origin.run->text).dump() : "null");
  if (origin.reads) {
    nlohmann::json sources = nlohmann::json::array();
    for (const auto& [name, time] : origin.landed) sources.push_back({{"name", name}, {"landed_at", to_text(time)}});
    out += origin.reads == Reads::Run ? R"(,"reads":"run")" : R"(,"reads":"sources","sources":)" + sources.dump();
  }
  out += R"(,"notices":)" + nlohmann::json(origin.notices).dump() + R"(,"columns":)" + names.dump() + R"(,"rows":[)";
  return std::make_unique<Json>(std::move(columns));
}

}  // namespace headrace::read
