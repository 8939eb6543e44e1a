#include "base/walk.hpp"

#include <gtest/gtest.h>

namespace headrace {
namespace {

using Order = std::vector<std::uint32_t>;

/// 0 and 1 stand alone; 2 is short, but 3 and then 4 wait for it.
Order order_when(std::uint32_t failing) {
  const Order after_two{2};
  const Order after_three{3};
  Order order;
  const auto run = [&](std::uint32_t task) { return order.emplace_back(task) != failing; };
  walk({{{}, 2}, {{}, 5}, {{}, 1}, {after_two, 3}, {after_three, 3}}, 1, run, [] {});
  return order;
}

TEST(Walk, StartsTheLongestRemainingChainFirst) {
  EXPECT_EQ(order_when(99), (Order{2, 3, 1, 4, 0}));
}

TEST(Walk, SkipsOnlyWhatDependsOnAFailure) {
  EXPECT_EQ(order_when(2), (Order{2, 1, 0}));
}

}  // namespace
}  // namespace headrace
