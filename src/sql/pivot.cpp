#include "sql/pivot.hpp"

#include <algorithm>

namespace headrace::sql {
namespace {

bool is_unpivot(const Token& token) {
  return token.is("unpivot") || token.is("pivot_longer");
}

Edit replacing(const Token& token, const char* text) {
  return {token.offset, token.text.size(), text};
}

/// The other form, `t PIVOT (… FOR …)`, is a table and not a statement.
bool starts_statement(Tokens tokens, std::size_t at) {
  if (!tokens[at].is("pivot") && !tokens[at].is("pivot_wider") && !is_unpivot(tokens[at])) return false;
  if (at + 2 < tokens.size() && tokens[at + 2].is("nulls")) return false;
  if (at + 1 == tokens.size() || !tokens[at + 1].is("(")) return true;
  const Tokens inside = tokens.subspan(at + 1, closing_bracket(tokens, at + 1) - at - 1);
  return std::ranges::none_of(inside, [&](const Token& t) { return t.is("for") && t.depth == tokens[at].depth + 1; });
}

void add_edits(Tokens tokens, std::size_t pivot, std::vector<Edit>& edits) {
  const auto replace = [&](const Token& token, const char* text) { edits.push_back(replacing(token, text)); };
  replace(tokens[pivot], "FROM");
  int open_joins = 0;
  bool in_list = false;
  for (std::size_t at = pivot + 1; at < tokens.size() && tokens[at].depth >= tokens[pivot].depth; ++at) {
    const Token& token = tokens[at];
    if (token.depth > tokens[pivot].depth) continue;
    if (token.is("union") || token.is("except") || token.is("intersect")) return;
    if (token.is("into") && at + 3 < tokens.size()) {
      // INTO NAME n VALUE v
      replace(token, ",");
      replace(tokens[at + 1], "");
      replace(tokens[at + 3], ",");
      return;
    }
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

/// `t UNPIVOT [INCLUDE NULLS] (v FOR n IN (a, b))` becomes `t CROSS JOIN (SELECT v, n, (SELECT a, b))`.
void add_table_edits(Tokens tokens, std::size_t unpivot, std::vector<Edit>& edits) {
  edits.push_back(replacing(tokens[unpivot], "CROSS JOIN"));
  std::size_t open = unpivot + 1;
  for (; open < tokens.size() && !tokens[open].is("("); ++open) edits.push_back(replacing(tokens[open], ""));
  if (open == tokens.size()) return;
  for (std::size_t at = open, close = closing_bracket(tokens, open); at < close; ++at) {
    if (tokens[at].depth > tokens[open].depth + 1) continue;
    if (tokens[at].is("for") || tokens[at].is("in")) edits.push_back(replacing(tokens[at], ","));
    if (at == open || tokens[at - 1].is("in")) edits.push_back(replacing(tokens[at], "(SELECT "));
  }
}

}  // namespace

std::vector<Edit> edits_without_pivots(Tokens tokens) {
  std::vector<Edit> edits;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (starts_statement(tokens, at)) {
      add_edits(tokens, at, edits);
    } else if (is_unpivot(tokens[at])) {
      add_table_edits(tokens, at, edits);
    }
  }
  std::ranges::sort(edits, {}, &Edit::offset);
  return edits;
}

}  // namespace headrace::sql
