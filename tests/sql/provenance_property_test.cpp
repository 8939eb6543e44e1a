#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "sql/functions.hpp"
#include "sql/provenance_cases.hpp"
#include "sql/query_generator.hpp"
#include "sql/sample_tables.hpp"

namespace headrace::sql {
namespace {

using Rows = std::vector<engine::TextRow>;

std::string value_of_type(const std::string& type, const std::string& number) {
  if (type == "VARCHAR") return "'x' || " + number;
  if (type == "INTEGER[]") return fmt("range({})::integer[]", number);
  return type == "INTEGER" ? number : fmt("struct_pack(f := {0}, g := -{0})", number);
}

/// Holds the analysis against plain DuckDB. Each table is a view, so a test can redefine any of its columns.
class ProvenanceAgainstDuckDB : public testing::Test, protected SampleTables {
 protected:
  ProvenanceAgainstDuckDB() {
    connection.execute("create schema raw; create table numbers as select range as n from range(9)");
    define_tables({}, 0);
    connection.execute(fmt("create view v as {}; {}", kView, kMacros));
  }

  /// Columns outside `kept` get their usual values for `change` 0, those of the next row for 1, and others for 2.
  void define_tables(const InputColumns& kept, int change) {
    std::string script;
    for (const auto& [table, schema] : schemas) {
      std::vector<std::string> columns;
      for (const auto& [name, type, encoded] : schema) {
        const int applied = kept.contains({table, name}) ? 0 : change;
        const char* row = std::array{"n", "(n + 1) % 9", "n + 9"}[applied];
        const std::string number = fmt("nullif(hash({}, '{}.{}') % 5, 4)::integer", row, table, name);
        columns.push_back(value_of_type(type, number) + " as " + name);
      }
      script += fmt("create or replace view {} as select {} from numbers;", table, join(columns));
    }
    connection.execute(script);
  }

  Rows rows_of(const std::string& query) {
    Rows rows = connection.texts(fmt("select columns(*)::varchar from ({})", query));
    std::ranges::sort(rows);
    return rows;
  }

  /// Returns whether the analysis had an answer. `expected` are the query's rows on the usual tables.
  bool check(const std::string& query, const Rows& expected) {
    SCOPED_TRACE(query);
    const std::optional<Provenance> provenance = trace(query);
    if (!provenance) return false;
    const std::vector<std::string> names = connection.prepare(query).names();
    EXPECT_EQ(provenance->columns.size(), names.size());
    for (std::size_t at = 0; at < std::min(names.size(), provenance->columns.size()); ++at) {
      const std::string& name = provenance->columns[at].name;
      EXPECT_TRUE(name.empty() || lower(name) == lower(names[at])) << name << " is called " << names[at];
    }
    for (const int change : {1, 2}) {
      define_tables(provenance->used(), change);
      EXPECT_EQ(rows_of(query), expected) << "using " << spelled(provenance->used());
    }
    check_other_schemas(query, *provenance, expected);
    define_tables({}, 0);
    return true;
  }

  /// The new column has a name that queries use, and the others change places.
  void check_other_schemas(const std::string& query, const Provenance& before, const Rows& expected) {
    const auto usual = schemas;
    for (auto& [table, schema] : schemas) {
      std::swap(schema[1], schema[2]);
      schema.push_back({"k", "INTEGER"});
    }
    if (const auto after = trace(query); after && after->wiring() == before.wiring()) {
      define_tables(before.used(), 2);
      try {
        EXPECT_EQ(rows_of(query), expected) << "with other schemas";
        ++survived_other_schemas;
      } catch (const Error& error) {
        // The new column can make a name ambiguous, which a refresh learns when it binds the query.
        EXPECT_THROW(connection.prepare(query), Error) << error.what();
      }
    }
    schemas = usual;
  }

  QueryGenerator::Source source_of(const std::string& query) {
    QueryGenerator::Source source{query};
    for (const auto& row : connection.texts(fmt("select column_name, column_type from (describe from ({}))", query))) {
      const bool plain = row[0]->find_first_not_of("abcdekxAId_123v") == std::string::npos && row[0]->front() > '9';
      if (plain && (row[1] == "INTEGER" || row[1] == "BIGINT")) source.integers.push_back(*row[0]);
    }
    return source;
  }

  int survived_other_schemas = 0;
};

TEST_F(ProvenanceAgainstDuckDB, ListedQueriesDependOnNothingElse) {
  for (const auto& [query, used] : kUsedColumns) EXPECT_TRUE(check(query, rows_of(query))) << query;
}

/// `--gtest_random_seed` gives other queries.
TEST_F(ProvenanceAgainstDuckDB, GeneratedQueriesDependOnNothingElse) {
  constexpr int kQueries = 200;
  QueryGenerator generator(GTEST_FLAG_GET(random_seed));
  int known = 0;
  for (int valid = 0; valid < kQueries;) {
    const std::string query = generator.next();
    Rows rows;
    try {
      rows = rows_of(query);
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), Code::SqlError) << query << ": " << error.what();
      ASSERT_FALSE(std::string_view(error.what()).contains("invalidated")) << error.what();
      continue;
    }
    ++valid;
    if (!check(query, rows)) continue;
    ++known;
    if (query.size() > 250 || rows.size() < 3 || rows.size() > 20) continue;
    if (auto source = source_of(query); !source.integers.empty()) generator.build_on(std::move(source));
  }
  EXPECT_GT(known, kQueries * 9 / 10);
  EXPECT_GT(survived_other_schemas, kQueries / 4);
}

TEST_F(ProvenanceAgainstDuckDB, ScramblingAUsedColumnShows) {
  const Rows usual = rows_of("select a, b from t");
  for (const int change : {1, 2}) {
    define_tables({{"t", "a"}}, change);
    EXPECT_NE(rows_of("select a, b from t"), usual);
  }
}

TEST_F(ProvenanceAgainstDuckDB, KnowsWhichBuiltInFunctionsAggregateOrUnnest) {
  for (const auto& row : connection.texts(
           "select function_name, function_type, macro_definition from duckdb_functions() where internal")) {
    const std::string& name = *row[0];
    EXPECT_TRUE(row[1] != "scalar" || !is_aggregate(name)) << name;
    EXPECT_TRUE(row[1] != "macro" || !row[2]->contains("unnest(") || unnests(name)) << name;
  }
}

}  // namespace
}  // namespace headrace::sql
