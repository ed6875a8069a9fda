// The bytes of heap layouts and live messages, and the addresses of listen=.
#include <gtest/gtest.h>

#include <functional>

#include "proto/control/live_protocol.h"
#include "proto/layout_codec.h"

namespace startrail {
namespace {

using namespace std::string_literals;

HeapLayout SampleLayout() {
  const LayoutStream kind{"K", Presentation::kEnum, 0, 1, 0, "", {"a", "b"}, {1, 0}, {0, 1}};
  const LayoutStream used{"U", Presentation::kPercent, 0, 300, 0, "B", {}, {300, 0}, {300}};
  const LayoutSpace space{"S", "T", 300, 9, {}, {kTileUsed, kTileUnused}, {kind, used}, {{"x", 7}}};
  return {LayoutEvent::kMajorEnd, 5, 4, 1, "G1", "c", "", 300, 6, {space}};
}

TEST(LayoutCodec, WritesTheMembersInTheirOrder) {
  const std::string bytes =
      "\3\5\4\1\2G1\1c\0\xac\2\6\1"             // the layout, with one space
      "\1S\1T\xac\2\x09\0\2\1\4\2"              // the space, with two streams
      "\1K\5\0\1\0\0\2\1a\1b\2\1\0\2\0\1"       // the first
      "\1U\3\0\xac\2\0\1B\0\2\xac\2\0\1\xac\2"  // the second
      "\1\1x\7"s;                               // the space's summary
  EXPECT_EQ(EncodeLayout(SampleLayout()), bytes);
  EXPECT_TRUE(DecodeLayout(bytes).value() == SampleLayout());
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(DecodeLayout(bytes.substr(0, size)).ok()) << size;
  }
  EXPECT_FALSE(DecodeLayout(bytes + '\0').ok());
}

TEST(LayoutCodec, RefusesWhatAViewerWouldIndexOutOfRange) {
  for (const auto& spoil : std::initializer_list<std::function<void(HeapLayout&)>>{
           [](HeapLayout& l) { l.event = LayoutEvent{7}; },
           [](HeapLayout& l) { l.spaces[0].addresses = {1}; },
           [](HeapLayout& l) { l.spaces[0].control[0] = 32; },
           [](HeapLayout& l) { l.spaces[0].streams[0].values[0] = 2; },
           [](HeapLayout& l) { l.spaces[0].streams[0].values[0] = -1; },
           [](HeapLayout& l) { l.spaces[0].streams[0].summary.pop_back(); },
           [](HeapLayout& l) { l.spaces[0].streams[1].values.pop_back(); },
           [](HeapLayout& l) { l.spaces[0].streams[1].max_stream = 2; },
           [](HeapLayout& l) { l.spaces[0].streams[1].presentation = Presentation{6}; },
           [](HeapLayout& l) { l.spaces[0].summary.resize(70'000); }}) {
    HeapLayout layout = SampleLayout();
    spoil(layout);
    EXPECT_TRUE(absl::IsDataLoss(DecodeLayout(EncodeLayout(layout)).status()));
  }
  // A space that claims 2^56 addresses.
  EXPECT_FALSE(
      DecodeLayout("\0\0\0\0\0\0\0\0\0\1\0\0\0\0\x80\x80\x80\x80\x80\x80\x80\x80\1"s).ok());
}

TEST(LiveMessages, AreTakenOnlyWhole) {
  std::string bytes;
  AppendLiveMessage(bytes, LiveMessageKind::kGoodbye, "why");
  EXPECT_EQ(bytes, "g\3\0\0\0why"s);
  for (size_t size = 0; size < bytes.size(); ++size) {
    std::string part = bytes.substr(0, size);
    EXPECT_FALSE(TakeLiveMessage(part, 3).value().has_value());
  }
  EXPECT_FALSE(TakeLiveMessage(bytes, 2).ok());
  bytes += "P";
  EXPECT_EQ(TakeLiveMessage(bytes, 3).value().value_or(LiveMessage()).body, "why");
  EXPECT_EQ(bytes, "P");
}

}  // namespace
}  // namespace startrail
