#include "base/varint.h"

#include "gtest/gtest.h"

namespace startrail {
namespace {

TEST(Varint, IsThatOfProtocolBuffers) {
  std::string bytes;
  AppendVarint(bytes, 150);
  AppendVarint(bytes, UINT64_MAX);
  EXPECT_EQ(bytes, "\x96\x01" + std::string(9, '\xff') + "\x01");
  bytes += '\x80';
  std::string_view rest = bytes;
  EXPECT_EQ(TakeVarint(rest), 150);
  EXPECT_EQ(TakeVarint(rest), UINT64_MAX);
  EXPECT_EQ(TakeVarint(rest), std::nullopt);
}

}  // namespace
}  // namespace startrail
