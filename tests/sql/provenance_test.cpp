#include "sql/provenance.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/fmt.hpp"
#include "sql/provenance_cases.hpp"
#include "sql/sample_tables.hpp"

namespace headrace::sql {
namespace {

class ColumnProvenance : public testing::Test, protected SampleTables {
 protected:
  std::string used(const std::string& query) {
    const std::optional<Provenance> provenance = trace(query);
    return provenance ? spelled(provenance->used()) : "unknown";
  }

  /// As in "a = t.a; k < t.b t.c; rows < t.w", where `=` marks a copy.
  std::string lineage(const std::string& query) {
    const Provenance provenance = trace(query).value();
    std::string text;
    for (const OutputColumn& column : provenance.columns) {
      text += fmt("{} {} {}; ", column.name, column.copied ? "=" : "<", spelled(column.from));
    }
    return text + "rows < " + spelled(provenance.rows_from);
  }
};

TEST_F(ColumnProvenance, FindsExactlyTheUsedColumns) {
  for (const auto& [query, expected] : kUsedColumns) EXPECT_EQ(used(query), expected) << query;
}

TEST_F(ColumnProvenance, TellsValuesFromRows) {
  EXPECT_EQ(lineage("select A, b + c as k, -a from t where w = ''"), "a = t.a; k < t.b t.c;  < t.a; rows < t.w");
  EXPECT_EQ(lineage("select a, sum(b) as n from t group by all order by a"), "a = t.a; n < t.b; rows < t.a");
  EXPECT_EQ(lineage("select vb as x from v"), "x = t.b; rows < t.w");
  EXPECT_EQ(lineage("select s.f from t"), "f < t.s; rows < ");
}

TEST_F(ColumnProvenance, AColumnThatMayBePaddedWithNullIsNoCopy) {
  EXPECT_EQ(lineage("select a, b, d from t left join u using (a)"), "a = t.a; b = t.b; d < u.d; rows < t.a u.a");
  EXPECT_EQ(lineage("select a, b from t right join u using (a)"), "a = u.a; b < t.b; rows < t.a u.a");
  EXPECT_EQ(lineage("select a from t full join u using (a)"), "a < t.a u.a; rows < t.a u.a");
  EXPECT_EQ(lineage("select a from t group by rollup (a)"), "a < t.a; rows < t.a");
  EXPECT_EQ(lineage("select a from t union all by name select a, b from t"), "a = t.a; b < t.b; rows < ");
}

TEST_F(ColumnProvenance, AVarIsAConstantThatMayBeAPosition) {
  EXPECT_EQ(used("select a from t where b > $floor limit $n"), "t.a t.b");
  EXPECT_EQ(used("select a from (select a, b from t order by $key limit 1)"), "t.a t.b");
}

TEST_F(ColumnProvenance, AnswersNothingWhereItCannotKnow) {
  for (const char* query : {"select missing from t",
                            "select rowid from t",
                            "from missing",
                            "from 'a.csv'",
                            "from read_csv('a.csv')",
                            "from query('from t')",
                            "select top() from t",
                            "describe t",
                            "summarize t",
                            "pivot t on a",
                            "unpivot u on columns(*)",
                            "select (",
                            "drop table t",
                            "select columns($names) from t",
                            "select columns('(') from t",
                            "select unnest({x: a}) from t",
                            "select unnest([s], recursive := true) from t",
                            "from t at (version => 1)",
                            "from u natural join (select 1)",
                            "with recursive r(n) using key (n) as (select 1 union select n from r) from r"}) {
    EXPECT_EQ(used(query), "unknown") << query;
  }
}

TEST_F(ColumnProvenance, AnyFunctionMayUnnestUnlessTheMacrosAreKnown) {
  const Names names{.table = [&](const auto&, const auto&) { return Provenance::of_table("t", schemas["t"]); }};
  EXPECT_EQ(spelled(provenance_of(connection, "select a from (select a, f(l) from t)", names)->used()), "t.a t.l");
}

TEST_F(ColumnProvenance, WiringChangesWhenUsedColumnsChangeParts) {
  const engine::Schema before = schemas["u"];
  for (const char* query : {"select #2 - #3 as n from u", "select q - r as n from u x(p, q, r)",
                            "select sum(b - d) as n from (from raw.events union all from u)"}) {
    schemas["u"] = before;
    const Provenance old = trace(query).value();
    std::swap(schemas["u"][1], schemas["u"][2]);
    EXPECT_EQ(trace(query)->used(), old.used()) << query;
    EXPECT_NE(trace(query)->wiring(), old.wiring()) << query;
  }
}

TEST_F(ColumnProvenance, WiringChangesWhenAnAddedColumnShiftsAPosition) {
  const char* query = "select #5 as n from (select *, a + 1, a + 2 from u)";
  const Digest before = trace(query)->wiring();
  schemas["u"].push_back({"added", "DATE"});
  EXPECT_NE(trace(query)->wiring(), before);
}

TEST_F(ColumnProvenance, WiringIgnoresUnusedColumns) {
  const char* query = "with x as (select * from t join u using (a)) select c, sum(e) from x group by all";
  const Digest before = trace(query)->wiring();
  std::ranges::reverse(schemas["t"]);
  schemas["u"].insert(schemas["u"].begin(), {"added", "DATE"});
  EXPECT_EQ(trace(query)->wiring(), before);
}

TEST_F(ColumnProvenance, CopesWithDeepNestingAndLongChains) {
  std::string nested = "from t";
  for (int level = 0; level < 450; ++level) nested = fmt("select * from ({})", nested);
  EXPECT_EQ(used("select b from (" + nested + ")"), "t.b");

  std::string sum = "a";
  for (int level = 0; level < 900; ++level) sum += " + 1";
  EXPECT_EQ(used("select " + sum + " from t"), "t.a");

  // Each CTE is read twice, so following every read would take 2^900 steps.
  std::string chain = "with c0 as (from t)";
  for (int n = 1; n <= 900; ++n) chain += fmt(", c{1} as (select x.* from c{0} x join c{0} y using (a))", n - 1, n);
  EXPECT_EQ(used(chain + " select b from c900"), "t.a t.b");
}

TEST_F(ColumnProvenance, GivesUpOnRecursionWithinRecursionBeforeItTakesLong) {
  std::string query = "select 1 as n";
  for (int level = 0; level < 40; ++level) {
    query = fmt("with recursive r as (select 1 as n union all select r.n from r, ({})) from r", query);
  }
  EXPECT_EQ(used(query), "unknown");
}

}  // namespace
}  // namespace headrace::sql
