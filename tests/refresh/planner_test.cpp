#include "refresh/planner.hpp"

#include <gtest/gtest.h>

#include "base/fmt.hpp"
#include "refresh/run_key.hpp"

namespace headrace::refresh {
namespace {

using store::Aspect;
using store::KeyParts;

constexpr Digest kOld{0, 1};
constexpr Digest kNew{0, 2};

const KeyParts kBefore{{Aspect::Sql, "", kOld}, {Aspect::Var, "floor", kOld}, {Aspect::Input, "raw.events", kOld}};

KeyParts with_new(std::size_t part) {
  KeyParts parts = kBefore;
  parts[part].digest = kNew;
  return parts;
}

void expect_step(const Situation& situation, Move move, const std::string& reason) {
  const Step step = plan_step(situation);
  EXPECT_EQ(step.move, move) << reason;
  EXPECT_EQ(step.reason, reason);
}

TEST(Planner, ReusesAnyIntactVersionThatAnswersTheKey) {
  expect_step({kBefore, Match::Current, &kBefore}, Move::Reuse, "");
  expect_step({with_new(0), Match::Earlier, &kBefore}, Move::Reuse, "a kept version has the same SQL and inputs");
  expect_step({kBefore, Match::Damaged, &kBefore}, Move::Compute, "a stored part was missing or damaged");
  expect_step({kBefore, Match::None}, Move::Compute, "first build");
}

TEST(Planner, EverythingIgnoresEveryMatch) {
  for (const Match match : {Match::None, Match::Current, Match::Earlier, Match::Damaged})
    expect_step({with_new(2), match, &kBefore, true}, Move::Compute, "--everything was given");
}

TEST(Planner, TriesShortcutsOnlyWhenNothingButRowsChanged) {
  expect_step({with_new(2), Match::None, &kBefore}, Move::TryShortcuts, "raw.events changed");
  expect_step({with_new(0), Match::None, &kBefore}, Move::Compute, "SQL changed");

  KeyParts parts = with_new(2);
  parts[1].digest = kNew;
  expect_step({parts, Match::None, &kBefore}, Move::Compute, "var floor changed; raw.events changed");

  parts = kBefore;
  parts[2].name = "orders";
  expect_step({parts, Match::None, &kBefore}, Move::Compute, "orders is newly used; raw.events is no longer used");
}

TEST(Planner, TriesNoShortcutForAnyOtherAspect) {
  for (const Aspect aspect :
       {Aspect::View, Aspect::Macro, Aspect::Timezone, Aspect::Engine, Aspect::Clock, Aspect::Volatile}) {
    const KeyParts before{{aspect, "x", kOld}};
    const Step step = plan_step({KeyParts{{aspect, "x", kNew}}, Match::None, &before});
    EXPECT_EQ(step.move, Move::Compute) << step.reason;
    EXPECT_NE(step.reason, "");
  }
}

TEST(Planner, SaysWhatHappenedToAnInput) {
  expect_step({with_new(2), Match::None, &kBefore, false, [](const std::string&) { return "1 new file"; }},
              Move::TryShortcuts, "raw.events: 1 new file");
}

TEST(Planner, CountsTheReasonsBeyondFive) {
  KeyParts many;
  for (int i = 0; i < 8; ++i) many.push_back({Aspect::Var, fmt("v{}", i), kNew});
  EXPECT_TRUE(explain(differences({}, many)).ends_with("var v4 is newly used; and 3 more"));
}

TEST(RunKey, FollowsTheContentOfAnInputAndNotItsVersion) {
  KeyParts parts = kBefore;
  parts[2].version = VersionId{kNew};
  EXPECT_EQ(key_of(parts), key_of(kBefore));
  EXPECT_TRUE(differences(kBefore, parts).empty());
  EXPECT_NE(key_of(with_new(2)), key_of(kBefore));
  EXPECT_NE(key_of({{Aspect::View, "x", kOld}}), key_of({{Aspect::Input, "x", kOld}}));
}

TEST(RunKey, IsAStoredFormat) {
  EXPECT_EQ(key_of(kBefore).hex(), "d644a4590324f303e9a5cd4479a3d4b3");
}

}  // namespace
}  // namespace headrace::refresh
