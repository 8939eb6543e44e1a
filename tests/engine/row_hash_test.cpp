#include "engine/row_hash.hpp"

#include <gtest/gtest.h>

// RapidCheck uses std::aligned_storage, which C++23 deprecates.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <rapidcheck.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <set>
#include <sstream>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/row_sink.hpp"

namespace headrace::engine {
namespace {

using namespace std::string_literals;

struct Family {
  std::string type;
  /// No two are the same value.
  std::vector<std::string> values;
};

const std::vector<Family> kFamilies{
    {"INTEGER", {"NULL", "0", "1", "-1", "256"}},
    {"BOOLEAN", {"NULL", "false", "true"}},
    {"HUGEINT", {"NULL", "0", "1", "18446744073709551616"}},
    {"DOUBLE", {"NULL", "'0'", "'-0'", "'nan'", "'inf'", "'5e-324'"}},
    {"FLOAT", {"NULL", "'0'", "'-0'", "'nan'"}},
    {"INTERVAL", {"NULL", "'1 month'", "'30 days'", "'720 hours'"}},
    {"TIMETZ", {"NULL", "'12:00:00+02'", "'10:00:00+00'"}},
    {"VARCHAR", {"NULL", "''", "chr(0)", "'a'", "'a' || chr(0)", "repeat('a', 12)", "repeat('a', 13)"}},
    {"INTEGER[]", {"NULL", "[]", "[NULL]", "[0]", "[NULL, NULL]", "[1, 2]", "[2, 1]"}},
    {"VARCHAR[][]", {"NULL", "[[]]", "[NULL]", "[['a'], ['b']]", "[['a', 'b']]", "[['ab']]", "[['a', 'b'], []]"}},
    {"INTEGER[2]", {"NULL", "[NULL, NULL]", "[1, NULL]", "[NULL, 1]"}},
    {"STRUCT(a INT, b INT)", {"NULL", "{a: NULL, b: NULL}", "{a: 1, b: NULL}", "{a: NULL, b: 1}"}},
    {"MAP(INT, INT)", {"NULL", "MAP {}", "MAP {1: 2}", "MAP {2: 1}", "MAP {1: NULL}"}},
    {"UNION(a INT, b INT)", {"NULL", "union_value(a := 1)", "union_value(b := 1)", "union_value(a := NULL::INT)"}},
};

class RowHash : public testing::Test {
 protected:
  Digest sum(const std::string& query, std::size_t columns = 1) { return total_rows(connection, query, columns).sum; }

  /// Of a table with two columns. A row is two positions among the family's values.
  Digest sum(const Family& family, const std::vector<std::pair<int, int>>& rows) {
    std::vector<std::string> spelled;
    spelled.reserve(rows.size());
    for (const auto& [a, b] : rows)
      spelled.push_back(fmt("(({0})::{2}, ({1})::{2})", family.values[a], family.values[b], family.type));
    return rows.empty() ? Digest() : sum("VALUES " + join(spelled), 2);
  }

  Engine engine{{.threads = 2}};
  Connection connection{engine};
};

TEST_F(RowHash, HashesTheDocumentedEncoding) {
  using headrace::digest_of;
  EXPECT_EQ(sum("SELECT 258::INTEGER, NULL::SMALLINT, true", 3), digest_of("\1\2\1\0\0"
                                                                           "\0\0\0"
                                                                           "\1\1"s));
  EXPECT_EQ(sum("SELECT 'ab'"), digest_of("\1\2\0\0\0ab"s + std::string(10, '\0')));
  EXPECT_EQ(sum("SELECT {a: 7::TINYINT, b: NULL::TINYINT}"), digest_of("\1\1\7\0\0"s));
}

TEST_F(RowHash, IsAStoredFormat) {
  EXPECT_EQ(sum("SELECT range, repeat('é', range), [range, NULL] FROM range(10)", 3).hex(),
            "2ec034c98557a41e9f6798e5f4abeb93");
  EXPECT_EQ(sum("SELECT 'nan'::DOUBLE, '-0'::FLOAT, 1.5::DECIMAL(20, 2), -1::HUGEINT, DATE '2026-01-02', "
                "INTERVAL '1 day 2 microseconds', '12:00:00+02'::TIMETZ, 'b'::ENUM('a', 'b'), MAP {'k': [1]::INT[1]}",
                9)
                .hex(),
            "6341e9173fb3059d7cf46be77971ff2c");
}

TEST_F(RowHash, TellsApartEveryValueOfAType) {
  for (const Family& family : kFamilies) {
    std::set<Digest> seen{Digest()};
    for (int i = 0; i < std::ssize(family.values); ++i)
      EXPECT_TRUE(seen.insert(sum(family, {{i, 0}})).second) << family.type << ' ' << family.values[i];
  }
}

TEST_F(RowHash, TakesEveryNanForOneValue) {
  EXPECT_EQ(sum("SELECT -('nan'::DOUBLE), ['inf'::FLOAT - 'inf'::FLOAT]", 2),
            sum("SELECT 'nan'::DOUBLE, ['nan'::FLOAT]", 2));
}

TEST_F(RowHash, TellsApartValuesThatMovedAndRowsThatDoubled) {
  EXPECT_NE(sum("VALUES (1, 'a'), (2, 'b')", 2), sum("VALUES (1, 'b'), (2, 'a')", 2));
  EXPECT_NE(sum("VALUES (1, 2)", 2), sum("VALUES (2, 1)", 2));
  EXPECT_NE(sum("VALUES ('ab', '')", 2), sum("VALUES ('a', 'b')", 2));
  EXPECT_NE(sum("VALUES (1), (1)"), sum("VALUES (2), (2)"));
}

TEST_F(RowHash, IgnoresHowTheEngineLaysOutTheRows) {
  for (const Family& family : kFamilies) {
    SCOPED_TRACE(family.type);
    const std::string one = fmt("({})::{}", family.values[2], family.type);
    const std::string none = "NULL::" + family.type;
    const Digest of_one = sum("SELECT " + one);
    const Digest of_none = sum("SELECT " + none);
    Digest expected;
    for (int i = 0; i < 2500; ++i) (expected += of_one) += of_none;

    const std::string both = fmt("(VALUES (0, {}), (1, {})) t(k, v)", one, none);
    for (const std::string& query : {
             fmt("SELECT {} FROM range(2500) UNION ALL SELECT {} FROM range(2500)", one, none),
             fmt("SELECT v FROM range(5000) JOIN {} ON k = range % 2", both),
             fmt("SELECT v FROM (FROM range(7500), {} ORDER BY hash(range, k) LIMIT 15000) WHERE range % 3 = 0", both),
             fmt("SELECT unnest([{}, {}]) FROM range(2500)", one, none),
         }) {
      EXPECT_EQ(sum(query), expected) << query;
    }
  }
}

TEST_F(RowHash, NamesABagAndAddsAndSubtracts) {
  const auto property = [this] {
    const Family& family = kFamilies[*rc::gen::inRange<std::size_t>(0, kFamilies.size()).as("family")];
    const auto value = rc::gen::resize(100, rc::gen::inRange(0, static_cast<int>(family.values.size())));
    const auto bag =
        rc::gen::resize(4, rc::gen::container<std::vector<std::pair<int, int>>>(rc::gen::pair(value, value)));
    const auto a = *bag;
    const auto b = *bag;
    RC_ASSERT((sum(family, a) == sum(family, b)) == std::ranges::is_permutation(a, b));

    auto both = a;
    both.append_range(b);
    std::ranges::sort(both);
    RC_ASSERT((sum(family, a) += sum(family, b)).hex() == sum(family, both).hex());
    RC_ASSERT((sum(family, both) -= sum(family, b)).hex() == sum(family, a).hex());
  };
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace
}  // namespace headrace::engine
