#include "store/retention.hpp"

#include <gtest/gtest.h>

namespace headrace::store {
namespace {

using namespace std::chrono_literals;
using enum Keep;
using Keeps = std::vector<Keep>;

constexpr auto kDay = 24h;
constexpr Timestamp kNoon = std::chrono::sys_days(2026y / 6 / 30) + 12h;

class Retention : public testing::Test {
 protected:
  /// Runs are added newest first.
  store::Run& add(std::chrono::hours age, State state = State::Complete) {
    const std::string id = std::to_string(runs.size());
    return runs.emplace_back(store::Run{.id = {id},
                                        .state = state,
                                        .manifest = digest_of(id),
                                        .started_at = kNoon - age,
                                        .changed = state == State::Complete});
  }

  Keeps kept(const char* zone = "UTC") { return apply_retention(runs, needed, policy, kNoon, Zone(zone)); }

  std::vector<store::Run> runs;
  std::set<RunId> needed;
  project::Retention policy{.newest = 0, .daily_days = 0, .manual_days = 0};
};

TEST_F(Retention, KeepsTheNewestThirtyChangesHoweverOld) {
  policy = {};
  for (int i = 0; i < 32; ++i) add((1000 + i) * kDay);
  Keeps expected(30, Tables);
  expected.resize(32, Nothing);
  EXPECT_EQ(kept(), expected);
}

TEST_F(Retention, KeepsTheNewestThreePreviewsForAWeekAndTheirFailuresTakeNoPlace) {
  policy.newest = 1;
  add(1h, State::Failed).preview.emplace();
  add(2 * kDay, State::Failed).preview.emplace();
  for (const int days : {3, 4, 5, 6}) add(days * kDay).preview.emplace();
  add(7 * kDay);
  add(8 * kDay, State::Failed).preview.emplace();
  EXPECT_EQ(kept(), (Keeps{Tables, Record, Tables, Tables, Tables, Nothing, Tables, Nothing}));
  runs.clear();
  add(7 * kDay).preview.emplace();
  EXPECT_EQ(kept(), Keeps{Nothing});
}

TEST_F(Retention, UnchangedRunsAndReplaysTakeNoPlaceAmongTheNewest) {
  policy.newest = 1;
  add(1h).changed = false;
  add(2h).replay = true;
  add(3h);
  add(4h);
  EXPECT_EQ(kept(), (Keeps{Nothing, Nothing, Tables, Nothing}));
}

TEST_F(Retention, KeepsTheLastRunOfEachDayInTheProjectsZone) {
  policy.daily_days = 30;
  for (const auto age : {1h, 11h, 13h, 29 * kDay, 31 * kDay}) add(age);
  EXPECT_EQ(kept(), (Keeps{Tables, Nothing, Tables, Tables, Nothing}));
  EXPECT_EQ(kept("America/Denver"), (Keeps{Tables, Tables, Nothing, Tables, Nothing}));
}

TEST_F(Retention, KeepsRunsStartedByHandForNinetyDays) {
  policy.manual_days = project::Retention().manual_days;
  for (const auto age : {89 * kDay, 89 * kDay + 1h, 91 * kDay}) add(age);
  EXPECT_EQ(kept(), (Keeps{Tables, Tables, Nothing}));
}

TEST_F(Retention, KeepsAFailuresTablesForADayAndItsRecordForNinety) {
  add(23h, State::Cancelled);
  for (const auto age : {23h, 25h, 89 * kDay, 91 * kDay}) add(age, State::Failed);
  EXPECT_EQ(kept(), (Keeps{Tables, Tables, Record, Record, Nothing}));
}

TEST_F(Retention, AlwaysKeepsTheRecordOfTheNewestFailure) {
  add(100 * kDay, State::Cancelled);
  add(101 * kDay, State::Failed);
  add(102 * kDay, State::Failed);
  EXPECT_EQ(kept(), (Keeps{Nothing, Record, Nothing}));
}

TEST_F(Retention, AlwaysKeepsNeededAndUnfinishedRuns) {
  add(500 * kDay, State::Pending);
  add(501 * kDay, State::Running);
  needed.insert(add(502 * kDay).id);
  add(503 * kDay);
  EXPECT_EQ(kept(), (Keeps{Tables, Tables, Tables, Nothing}));
}

}  // namespace
}  // namespace headrace::store
