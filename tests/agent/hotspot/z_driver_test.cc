// The parts of ZGC's driver that deal with what a real JVM does only now and then.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "agent/hotspot/drivers/page_places.h"
#include "agent/hotspot/vm/safe_reader.h"

namespace startrail {
namespace {

TEST(SafeReader, GivesZerosForMemoryThatIsGone) {
  void* gone = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(gone, MAP_FAILED);
  std::vector<const char*> places;
  std::string expected;
  for (int i = 0; i < 5000; ++i) {
    places.push_back(i % 1500 == 1400 ? static_cast<const char*>(gone) : &"0123456789ab"[i % 10]);
    expected += places.back() == gone ? std::string(3, '\0') : std::string(places.back(), 3);
  }
  std::string copies(expected.size(), '?');
  SafeReader::Open().value().Gather(places, 3, copies.data());
  EXPECT_EQ(copies, expected);
  munmap(gone, 4096);
}

TEST(PagePlaces, APageKeepsItsTilesUntilThereIsNoRoom) {
  PagePlaces places(6);
  const auto place = [&](const std::vector<ZPage>& pages) { return places.Place(pages); };
  using Tiles = std::vector<size_t>;
  EXPECT_EQ(place({{10, 1}, {20, 1}, {30, 1}, {90, 2}}), (Tiles{0, 1, 2, 4}));
  EXPECT_EQ(place({{5, 1}, {30, 1}, {90, 2}}), (Tiles{0, 2, 4}));
  // Tiles 1 and 3 are free, but not side by side.
  EXPECT_EQ(place({{5, 1}, {30, 1}, {80, 2}, {90, 2}}), (Tiles{0, 1, 2, 4}));
  EXPECT_EQ(places.tiles(), 6);
  EXPECT_EQ(place({{5, 1}, {70, 7}}), (Tiles{0, 1}));
  EXPECT_EQ(places.tiles(), 8);
}

}  // namespace
}  // namespace startrail
