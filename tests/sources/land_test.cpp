
#include "sources/landing_site.hpp"
#include "sources/listing.hpp"
#include "sources/slot.hpp"

namespace headrace::sources {
namespace {

using Files = LandingSite;
using Parquet = LandingSite;

TEST_F(Files, AreListedByFolderOrPattern) {
  for (const char* name : {"a.csv", "B.CSV", "c.csv.gz", "notes.md", "_SUCCESS", ".d.csv", "sub/e.csv",
                           "sub/deep/f.json", "_temporary/g.csv", "h.txt"})
    write(name, "");
  project.write("workspace/parts/i.csv", "");
  fs::create_directory_symlink("..", project.path() / "data/sub/loop");
  const auto listed = [&](const std::string& path) {
    source.paths = {path};
    return join(list_files(source, site), " ");
  };
  EXPECT_EQ(listed("./data/"), "data/B.CSV data/a.csv data/c.csv.gz data/sub/deep/f.json data/sub/e.csv");
  EXPECT_EQ(listed("data/*.csv"), "data/B.CSV data/a.csv");
  EXPECT_EQ(listed("**/*.csv"), "data/B.CSV data/a.csv data/sub/e.csv");
  EXPECT_EQ(listed("data/[a-c].c?v*"), "data/a.csv data/c.csv.gz");
  EXPECT_EQ(listed("data/*.txt"), "data/h.txt");
  EXPECT_EQ(listed("*/parts/*.csv"), "");
  EXPECT_THROW(listed("workspace/parts"), Error);
}

TEST_F(Files, AreMirrored) {
  write("a.csv", "x\n1\n");
  write("b.csv", "x\n2\n");
  EXPECT_EQ(table(), "x BIGINT: 1; 2");
  const std::string first = part_of(0);
  write("a.csv", "x\n1\n");
  EXPECT_FALSE(sync());

  const fs::path b = project.path() / "data/b.csv";
  const auto time = fs::last_write_time(b);
  write("b.csv", "x\n3\n");
  fs::last_write_time(b, time);
  write("c.csv", "x\n4\n");
  EXPECT_EQ(waiting_changes(source, *last, site), "1 new file, 1 changed");
  EXPECT_EQ(table(), "x BIGINT: 1; 3; 4");
  EXPECT_EQ(news, "1 new file, 1 changed");
  remove("b.csv");
  EXPECT_EQ(table(), "x BIGINT: 1; 4");
  EXPECT_EQ(news, "1 file removed");
  EXPECT_EQ(part_of(0), first);
  EXPECT_FALSE(last->version.mixed);
}

TEST_F(Files, ThatAreUnchangedNeedNoEngine) {
  write("a.csv", "x\n1\n");
  sync();
  engine::Engine unopenable({.memory_limit = "not a size"});
  const Site without{site.root, site.workspace, unopenable, parts, cancellation};
  EXPECT_FALSE(land(source, &*last, without, {"next"}, {}));
  EXPECT_EQ(columns_of(source, &*last, without).size(), 1);
}

TEST_F(Files, ThatChangeWhileBeingReadAreNoticed) {
  write("a.csv", "x\n1\n");
  Slot slot{"data/a.csv"};
  look_before_reading(source, site, slot);
  check_unchanged(source, site, slot);
  write("a.csv", "x\n2\n");
  EXPECT_THROW(check_unchanged(source, site, slot), Error);
}

TEST_F(Files, DoNotLandOnceCancelled) {
  write("a.csv", "x\n1\n");
  cancellation.request();
  expect_refusal(Code::Cancelled, {});
}

TEST_F(Files, MostlyGoneNeedConsent) {
  for (const char* name : {"a.csv", "b.csv", "c.csv"}) write(name, "x\n1\n");
  sync();
  remove("a.csv");
  remove("b.csv");
  expect_refusal(Code::ConfirmationRequired, {"2 of its 3 files", "--yes"});
  sync({.mass_deletion = true});
  EXPECT_EQ(table(), "x BIGINT: 1");
}

TEST_F(Files, ThatWereDeletedCanBeKept) {
  source.keep_deleted = true;
  write("a.csv", "x,y\n1,007\n");
  sync();
  remove("a.csv");
  write("b.csv", "x,y\n2,8\n");
  EXPECT_EQ(table(), "x BIGINT, y VARCHAR: 1|007; 2|8");
  EXPECT_FALSE(sync());
  source.columns = {{"x", "varchar"}, {"y", "integer"}};
  EXPECT_EQ(table(), "x VARCHAR, y INTEGER: 1|7; 2|8");
  fs::remove(parts.folder() / part_of(0));
  expect_refusal(Code::Damaged, {"data/a.csv", "put the file back"});
}

TEST_F(Files, LandAgainWhenTheirPartIsDamaged) {
  write("a.csv", "x\n1\n");
  write("b.csv", "x\n2\n");
  sync();
  const std::string second = part_of(1);
  write_file(parts.folder() / part_of(0), "rubbish");
  EXPECT_EQ(table(), "x BIGINT: 1; 2");
  EXPECT_EQ(news, "1 file landed again");
  EXPECT_EQ(part_of(1), second);
}

TEST_F(Files, MayBeMissingOnlyIfOptional) {
  expect_refusal(Code::SourceMissing, {"headrace.yaml:3:", "'data'", "optional"});
  source.optional = true;
  EXPECT_EQ(table(), "no_data_yet BOOLEAN: ");
  source.columns = {{"x", "int"}};
  EXPECT_EQ(table(), "x INTEGER: ");
  EXPECT_FALSE(sync());
  write("a.csv", "y,x\na,1\n");
  sync();
  remove("a.csv");
  sync({.mass_deletion = true});
  EXPECT_EQ(table(), "x INTEGER, y VARCHAR: ");
}

TEST_F(Files, RecordTheTimesThatTheyTouch) {
  source.time_column = "day";
  write("a.csv", "day,n\n2026-01-01,1\n");
  write("b.csv", "day,n\n2026-01-05,1\n");
  sync();
  write("b.csv", "day,n\n2026-01-03,1\n");
  sync();
  EXPECT_EQ(last->earliest + " " + last->latest, "2026-01-03 2026-01-05");
  source.time_column = "n";
  expect_refusal(Code::InvalidValue, {"'n' is BIGINT"});
  source.time_column = "days";
  expect_refusal(Code::UnknownColumn, {"did you mean 'day'"});
}

TEST_F(Files, NamedByAReaderCallAreReadByIt) {
  source.paths = {"data/*.csv"};
  source.reader_call = "read_csv('data/*.csv', all_varchar = true)";
  write("a.csv", "x\n1\n");
  EXPECT_EQ(table(), "x VARCHAR: 1");
  EXPECT_FALSE(sync());
  write("b.csv", "x\n2\n");
  EXPECT_EQ(table(), "x VARCHAR: 1; 2");
  EXPECT_EQ(last->version.parts.size(), 1);
}

TEST_F(Files, AreDiscoveredInGroups) {
  for (const char* name : {"Order Items.csv", "sales_1.csv", "sales_2.csv", "events/2026-01.parquet",
                           "events/2026-02.parquet", "hits/day=1/a.parquet", "more/sales.json", "notes.md"})
    write(name, "");
  project.write("seeds/s.csv", "");
  std::vector<std::string> found;
  for (const auto& [name, path] : discover(project.path())) found.push_back(fmt("{}={}", name, path));
  EXPECT_EQ(join(found),
            "order_items=data/Order Items.csv, sales=data/sales_*.csv, events=data/events/*.parquet, "
            "hits=data/hits/day=*, sales_2=data/more/sales.json");
}

TEST_F(Parquet, IsCopiedAsItIs) {
  copy("a.parquet", "SELECT 1 AS x, INTERVAL 2 DAY AS i");
  EXPECT_EQ(table(), "x INTEGER, i INTERVAL: 1|2 days");
  EXPECT_EQ(read_file(parts.folder() / part_of(0)), read_file(project.path() / "data/a.parquet"));
  EXPECT_EQ(last->version.parts[0].digest, digest_of_file(project.path() / "data/a.parquet"));
  EXPECT_EQ(last->version.rows(), 1);
}

TEST_F(Parquet, IsMatchedByNameAndWidened) {
  copy("a.parquet", "SELECT 1 AS x, {p: 1} AS s, 1.5 AS d");
  sync();
  const std::string first = part_of(0);
  copy("b.parquet", "SELECT 'n' AS y, 10.25 AS d, {p: 2, q: 3} AS s, 5000000000 AS \"X\"");
  EXPECT_EQ(
      table(),
      R"(x BIGINT, s STRUCT("p" INTEGER, "q" INTEGER), d DECIMAL(4,2), y VARCHAR: 1|{'p': 1, 'q': NULL}|1.50|NULL; 5000000000|{'p': 2, 'q': 3}|10.25|n)");
  EXPECT_EQ(part_of(0), first);
}

TEST_F(Parquet, IsNeverRounded) {
  copy("a.parquet", "SELECT 16777217 AS x, NULL AS y");
  copy("b.parquet", "SELECT 0.5::FLOAT AS x, 'b' AS y");
  EXPECT_EQ(table(), "x DOUBLE, y VARCHAR: 16777217.0|NULL; 0.5|b");
  copy("c.parquet", "SELECT 9007199254740993 AS x");
  expect_refusal(Code::SourceMalformed, {"data/c.parquet", "data/a.parquet", "'x'", "columns:"});
  source.columns = {{"x", "double"}};
  expect_refusal(Code::SourceMalformed, {"data/c.parquet", "9007199254740993"});
  source.columns = {{"x", "decimal(20,1)"}};
  EXPECT_EQ(table(), "x DECIMAL(20,1), y VARCHAR: 16777217.0|NULL; 0.5|b; 9007199254740993.0|NULL");
}

TEST_F(Parquet, LandsBesideText) {
  copy("a.parquet", "SELECT 1 AS x");
  write("b.csv", "x,y\n2,b\n");
  EXPECT_EQ(table(), "x BIGINT, y VARCHAR: 1|NULL; 2|b");
}

TEST_F(Parquet, MustBeWhole) {
  copy("a.parquet", "FROM range(1000)");
  fs::resize_file(project.path() / "data/a.parquet", 500);
  expect_refusal(Code::SourceMalformed, {"data/a.parquet", "not a whole Parquet file"});
  expect_refusal_of("a.parquet", "", Code::SourceMalformed, {"not a whole Parquet file"});
}

TEST_F(Parquet, TakesColumnsFromPartitionFolders) {
  copy("day=2026-01-02/code=007/n=1/a.parquet", "SELECT 1 AS x");
  copy("day=__HIVE_DEFAULT_PARTITION__/code=a%20b/n=2/a.parquet", "SELECT 2 AS x");
  for (const bool in_place : {false, true}) {
    source.in_place = in_place;
    EXPECT_EQ(table(), "x INTEGER, day DATE, code VARCHAR, n BIGINT: 1|2026-01-02|007|1; 2|NULL|a b|2");
    EXPECT_EQ(last->version.parts[0].in_place(), in_place);
  }
}

TEST_F(Parquet, LeftInPlaceIsWatched) {
  source.in_place = true;
  copy("a.parquet", "SELECT 1 AS x");
  sync();
  check_in_place(source, last->version, parts);
  copy("a.parquet", "SELECT 2 AS x");
  EXPECT_THROW(check_in_place(source, last->version, parts), Error);
  EXPECT_EQ(table(), "x INTEGER: 2");
  source.columns = {{"x", "varchar"}};
  expect_refusal(Code::InvalidValue, {"in_place"});
}

}  // namespace
}  // namespace headrace::sources
