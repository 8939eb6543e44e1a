#include "sql/pivot.hpp"

#include <algorithm>

namespace headrace::sql {
namespace {

/// The other form, `t PIVOT (… FOR …)`, is a table and not a statement.
bool starts_statement(Tokens tokens, std::size_t at) {
  if (!tokens[at].is("pivot") && !tokens[at].is("pivot_wider")) return false;
  if (at + 1 == tokens.size() || !tokens[at + 1].is("(")) return true;
  const Tokens inside = tokens.subspan(at + 1, closing_bracket(tokens, at + 1) - at - 1);
  return std::ranges::none_of(inside, [&](const Token& t) { return t.is("for") && t.depth == tokens[at].depth + 1; });
}

void add_edits(Tokens tokens, std::size_t pivot, std::vector<Edit>& edits) {
  const auto replace = [&](const Token& token, const char* text) {
    edits.push_back({token.offset, token.text.size(), text});
  };
  replace(tokens[pivot], "FROM");
  int open_joins = 0;
  bool in_list = false;
  for (std::size_t at = pivot + 1; at < tokens.size() && tokens[at].depth >= tokens[pivot].depth; ++at) {
    const Token& token = tokens[at];
    if (token.depth > tokens[pivot].depth) continue;
    if (token.is("join")) ++open_joins;
    if (token.is("cross") || token.is("natural") || token.is("positional")) --open_joins;
    if (!token.is("on") && !token.is("using")) continue;
    if (open_joins > 0) {
      --open_joins;
      continue;
    }
    replace(token, in_list ? "," : "SELECT");
    in_list = true;
    if (token.is("using")) return;
  }
}

}  // namespace

std::vector<Edit> edits_without_pivots(Tokens tokens) {
  std::vector<Edit> edits;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (starts_statement(tokens, at)) add_edits(tokens, at, edits);
  }
  std::ranges::sort(edits, {}, &Edit::offset);
  return edits;
}

}  // namespace headrace::sql
