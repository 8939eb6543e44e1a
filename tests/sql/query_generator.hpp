#pragma once

#include <random>
#include <string>
#include <vector>

namespace headrace::sql {

/// Makes queries over `SampleTables` and over queries that it made before. Their results do not depend on the order
/// of rows. Aliases are drawn from the names of columns, to put name resolution to work; DuckDB refuses some.
class QueryGenerator {
 public:
  struct Source {
    std::string query;
    std::vector<std::string> integers;
  };

  explicit QueryGenerator(unsigned seed) : random_(seed) {}

  void build_on(Source source) { sources_.push_back(std::move(source)); }

  std::string next() {
    left_ = sources_[below(below(3) == 0 ? kTables : sources_.size())];
    right_ = sources_[below(below(2) == 0 ? kTables : sources_.size())];
    joined_ = below(3) == 0;
    return fill("<query>");
  }

 private:
  static constexpr std::size_t kTables = 4;

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  /// Replaces each `<rule>` by one of its forms.
  std::string fill(std::string text) {
    for (std::size_t open = 0; (open = text.find('<')) != std::string::npos;) {
      const std::size_t close = text.find('>', open);
      text.replace(open, close + 1 - open, form_of(text.substr(open + 1, close - open - 1)));
    }
    return text;
  }

  std::string form_of(const std::string& rule) {
    if (rule == "x") return one_of(left_.integers);
    if (rule == "y") return one_of(right_.integers);
    if (rule == "name") return one_of({"a", "b", "c", "d", "e", "k", "x", "A", "a_1"});
    if (rule == "left") return "(" + left_.query + ")";
    if (rule == "right") return "(" + right_.query + ")";
    if (rule == "column") return joined_ ? one_of({"x.<x>", "y.<y>", "<x>", "<y>"}) : one_of({"<x>", "<x>", "x.<x>"});
    if (rule == "key") return one_of({"<column>", "<column>", "<column>", "<column>", "<column>", "<name>"});
    if (rule == "from")
      return joined_ ? "<left> x <join>" : one_of({"<left> x", "<left> x", "<left> x", "<left> x(<name>)"});
    if (rule == "side") return one_of({"", "left", "right", "full", "semi", "anti"});
    if (rule == "join") {
      return one_of({"<side> join <right> y on x.<x> = y.<y>", "<side> join <right> y using (<y>)",
                     "natural <side> join <right> y",
                     ", (select <y>, <key> as <name> from <right> where <y> = x.<x>) y"});
    }
    if (rule == "value") {
      return one_of({"<key>", "<key>", "<column>", "<column>", "<key> + <column>", "#2", "twice(<column>)",
                     "coalesce(<column>, <key>)", "(select max(<y>) from <right> where <y> = <key>)",
                     "list_transform([<column>], lambda k: k + <key>)[1]", "len(x::varchar)"});
    }
    if (rule == "item") {
      return one_of({"<value>", "<value> as <name>", "<value> as <name>", "<value> as <name>", "*", "x.*",
                     "* exclude (<x>)", "* replace (<value> as <x>)", "* rename (<x> as <name>)", "columns('[ad]')",
                     "columns('^[a-e]$') + <column>", "unnest(range(<column> % 3)) as <name>",
                     "count(<column>) over (partition by <key>) as <name>"});
    }
    if (rule == "test") {
      return one_of({"<key> != 1", "<value> in (0, 2)", "<key> in (select <y> from <right>)",
                     "exists (from <right> z where z.<y> = <key>)"});
    }
    if (rule == "where") return one_of({"", "", "where <test>"});
    if (rule == "setop")
      return one_of({"union", "union all", "union all", "except", "intersect all", "union all by name"});
    return one_of({"select <column> from <from>", "select <value> as <name> from <from> <where>",
                   "with q as (select <item>, <item> from <from>) select #1 from q",
                   "select <item>, <item>, <item> from <from> <where>", "select <item>, <item> from <from> <where>",
                   "select distinct <item>, <item> from <from>",
                   "select <item>, <item> from <from> order by all limit 5",
                   "select <column> as <name> from <from> order by <key>, 1 limit 4",
                   "select <item>, <item> from <from> qualify rank() over (order by <key>) != 1",
                   "select <value> as <name>, max(<column>) as <name> from <from> group by all",
                   "select <value> as <name>, min(<column>) as <name> from <from> group by 1 having <name> != 2",
                   "select count(*) as <name>, max(<column>) as <name> from <from> group by rollup (<key>, <key>)",
                   "select <value> as a, <column> as b from <from> <setop> select <y> as b, <y> as c from <right>"});
  }

  std::mt19937 random_;
  std::vector<Source> sources_{{"from t", {"a", "b", "c"}},
                               {"from u", {"a", "d", "e"}},
                               {"from raw.events", {"id", "b", "d"}},
                               {"from v", {"a", "vb", "vc"}}};
  Source left_;
  Source right_;
  bool joined_ = false;
};

}  // namespace headrace::sql
