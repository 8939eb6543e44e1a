#include "store/migrations.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "scratch.hpp"

namespace headrace::store {
namespace {

class Migrations : public testing::Test {
 protected:
  void SetUp() override {
    migrate(*database, steps);
    database->execute("INSERT INTO pins VALUES ('shop', 'orders', 'r1')");
  }

  std::int64_t stored_format() { return database->query("SELECT version FROM format").at(0).number(0); }

  std::optional<Code> refusal_of(const std::vector<Migration>& wanted) {
    try {
      migrate(*database, wanted);
      return std::nullopt;
    } catch (const Error& error) {
      return error.code();
    }
  }

  Scratch folder;
  std::unique_ptr<Database> database = open_sqlite(folder.path() / "catalog.db");
  std::vector<Migration> steps = migrations();
};

TEST_F(Migrations, ALaterStepKeepsTheDataAndRunsOnce) {
  steps.push_back({"ALTER TABLE pins ADD COLUMN note TEXT DEFAULT 'none'"});
  migrate(*database, steps);
  database = open_sqlite(folder.path() / "catalog.db");
  migrate(*database, steps);
  EXPECT_EQ(stored_format(), std::ssize(steps));
  EXPECT_EQ(database->query("SELECT run || ' ' || note FROM pins").at(0).text(0), "r1 none");
}

TEST_F(Migrations, AFailingStepChangesNothing) {
  steps.push_back({"CREATE TABLE notes (note TEXT)"});
  steps.push_back({"DELETE FROM pins", "DELETE FROM nowhere"});
  EXPECT_TRUE(refusal_of(steps).has_value());
  EXPECT_EQ(stored_format(), std::ssize(migrations()));
  EXPECT_FALSE(database->has_table("notes"));
  EXPECT_EQ(database->query("SELECT run FROM pins").size(), 1U);
}

TEST_F(Migrations, ANewerFormatIsRefusedAndLeftAlone) {
  steps.push_back({"CREATE TABLE notes (note TEXT)"});
  migrate(*database, steps);
  EXPECT_EQ(refusal_of(migrations()), Code::WorkspaceTooNew);
  EXPECT_EQ(stored_format(), std::ssize(steps));
}

}  // namespace
}  // namespace headrace::store
