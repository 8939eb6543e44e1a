#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.hpp"
#include "scratch.hpp"
#include "workspace/control.hpp"
#include "workspace/refresh.hpp"
#include "workspace/upkeep.hpp"

namespace headrace::workspace {
namespace {

using namespace std::chrono_literals;

constexpr auto kDay = 24h;
constexpr Timestamp kStart = std::chrono::sys_days(2026y / 6 / 1) + 12h;

/// A project on a clock that only the test moves. Each action opens the workspace anew, as a command does.
class AsTimePasses : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("headrace.yaml",
                 "name: shop\n"
                 "retention: {newest: 1, daily_days: 0, manual_days: 2}\n"
                 "sources: {raw: {events: events.csv}}\n");
    folder.write("models/copy.sql", "from raw.events");
    write_events(1);
  }

  void write_events(int rows) {
    std::string text = "n\n";
    for (int i = 0; i < rows; ++i) text += "1\n";
    folder.write("events.csv", text);
  }

  Workspace open() {
    return Workspace(folder.path(), [this] { return now; });
  }

  Report refresh(const refresh::Request& request = {}) {
    Workspace workspace = open();
    return run_refresh(workspace, request, {}, never, {});
  }

  Report refresh_with(int rows) {
    write_events(rows);
    return refresh();
  }

  std::vector<RunId> kept() {
    Workspace workspace = open();
    std::vector<RunId> ids;
    for (const RunSummary& summary : list_runs(workspace, 100)) ids.push_back(summary.run.id);
    return ids;
  }

  std::int64_t collected_files() {
    Workspace workspace = open();
    return collect_garbage(workspace, false, never, {}).files;
  }

  Scratch folder;
  Timestamp now = kStart;
  Cancellation never;
};

TEST_F(AsTimePasses, TheLiveAsOfTimeNeverGoesBack) {
  EXPECT_EQ(refresh().run.as_of, kStart);
  now -= 3h;
  const Report second = refresh_with(2);
  EXPECT_GT(second.run.as_of, kStart);
  EXPECT_TRUE(second.live);
  EXPECT_EQ(second.models.at(0).rows, 2);
  EXPECT_EQ(kept().front(), second.run.id);
}

TEST_F(AsTimePasses, AReplayReadsWhatHadLandedByThen) {
  refresh();
  now += 2h;
  refresh_with(2);
  EXPECT_EQ(refresh({.as_of = now - 1us}).models.at(0).rows, 1);
  EXPECT_EQ(refresh({.as_of = now}).models.at(0).rows, 2);
  EXPECT_EQ(refresh({.as_of = kStart - 1us}).run.problem.value().code, Code::VersionGone);
}

TEST_F(AsTimePasses, RefreshesApplyRetentionAsTheyGo) {
  const RunId first = refresh().run.id;
  now += kDay;
  const RunId second = refresh_with(2).run.id;
  EXPECT_EQ(kept(), (std::vector{second, first}));
  now += kDay + 1h;
  const RunId third = refresh_with(3).run.id;
  EXPECT_EQ(kept(), (std::vector{third, second}));
  EXPECT_EQ(collected_files(), 0);
}

TEST_F(AsTimePasses, AClockThatWasOnceFarAheadDoesNotStopCollection) {
  now += 3650 * kDay;
  refresh();
  now = kStart;
  const RunId old = refresh_with(2).run.id;
  now += 3 * kDay;
  refresh_with(3);
  EXPECT_FALSE(std::ranges::contains(kept(), old));
}

TEST_F(AsTimePasses, TheLiveAndPinnedRunsOutliveEveryLimit) {
  const RunId first = refresh().run.id;
  Workspace workspace = open();
  pin(workspace, first.text, {});
  const RunId second = refresh_with(2).run.id;
  now += 1000 * kDay;
  EXPECT_EQ(collected_files(), 0);
  EXPECT_EQ(kept(), (std::vector{second, first}));
}

TEST_F(AsTimePasses, AFailedRunLosesItsTablesAfterADayButKeepsItsReport) {
  folder.write("models/broken.sql", "select error('no') from copy");
  const RunId failed = refresh().run.id;
  now += 23h;
  EXPECT_EQ(collected_files(), 0);
  now += 2h;
  EXPECT_EQ(collected_files(), 1);
  Workspace workspace = open();
  EXPECT_EQ(show(workspace, failed.text).run.problem.value().file, "models/broken.sql");

  fs::remove(folder.path() / "models/broken.sql");
  EXPECT_EQ(refresh().models.at(0).outcome.action, store::Action::Computed);
}

}  // namespace
}  // namespace headrace::workspace
