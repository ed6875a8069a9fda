#include "agent/buffers/range_pool.h"

#include <deque>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace startrail {
namespace {

TEST(RangePool, HasNoMoreThanItsNumbers) {
  RangePool pool(1, 100, 1);
  EXPECT_EQ(pool.Take(60), 1);
  EXPECT_EQ(pool.Take(41), 0);
  EXPECT_EQ(pool.Take(40), 61);
  EXPECT_EQ(pool.Take(1), 0);
}

TEST(RangePool, MayEndTheRest) {
  RangePool pool(11, 110, 11);
  EXPECT_EQ(pool.Take(30), 11);
  pool.GiveBack(11, 30);
  EXPECT_EQ(pool.Take(70), 41);
  pool.GiveBack(41, 20);
  EXPECT_EQ(pool.Take(50), 0);
  pool.EndRest();
  EXPECT_EQ(pool.Take(50), 11);
  EXPECT_EQ(pool.Take(1), 0);
}

TEST(RangePool, LastsForeverAndLetsEachNumberRest) {
  constexpr uint32_t kLast = 100'000;
  constexpr uint32_t kFirstReused = 500;
  constexpr int64_t kInUse = INT64_MAX;
  RangePool pool(1, kLast, kFirstReused);
  // By token: how many had been taken when it came back.
  std::vector<int64_t> returned(kLast + 1, -int64_t{kLast});
  std::deque<std::pair<uint32_t, uint32_t>> tables;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded on purpose
  for (int64_t taken = 0; taken < 20 * int64_t{kLast};) {
    const uint32_t count = 2 + random() % 100;
    const uint32_t first = pool.Take(count);
    ASSERT_NE(first, 0) << "after " << taken;
    ASSERT_TRUE(first >= kFirstReused || taken < kFirstReused);
    for (uint32_t token = first; token < first + count; ++token)
      ASSERT_LT(std::exchange(returned.at(token), kInUse), taken - kLast / 4 + 1);
    taken += count;
    // One in 200 stays for good.
    if (random() % 200 != 0) tables.emplace_back(first, count);
    if (tables.size() < 100) continue;
    std::swap(tables.front(), tables[random() % tables.size()]);
    pool.GiveBack(tables.front().first, tables.front().second);
    std::fill_n(&returned[tables.front().first], tables.front().second, taken);
    tables.pop_front();
  }
}

}  // namespace
}  // namespace startrail
