#include "base/bounded_cache.h"

#include <vector>

#include "gmock/gmock.h"

namespace startrail {
namespace {

TEST(BoundedCache, ComputesOnceUntilANewKeyFindsItFull) {
  BoundedCache<int, int> cache(2);
  std::vector<int> computed;
  for (const int key : {1, 2, 1, 2, 3, 3, 1}) {
    EXPECT_EQ(cache.Get(key, [&](int given) { return -computed.emplace_back(given); }), -key);
  }
  EXPECT_THAT(computed, testing::ElementsAre(1, 2, 3, 1));
}

}  // namespace
}  // namespace startrail
