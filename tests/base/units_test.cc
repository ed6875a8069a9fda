#include "base/units.h"

#include "gtest/gtest.h"

namespace startrail {
namespace {

TEST(Units, ReadWholeNumbersAsPeopleWriteThem) {
  for (const char* text :
       {"1100000", "1,100,000", "1_100_000", "1 100 000", " 1.1M ", "1.1e6", "+1100k"}) {
    EXPECT_EQ(ParseWholeNumber(text), 1'100'000) << text;
  }
  EXPECT_EQ(ParseWholeNumber("0"), 0);
  for (const char* text :
       {"", "-1", "1.5", "1,5", "2 5", "k", "1x", "1k1", "1e30", "1e999", "nan", "inf"}) {
    EXPECT_EQ(ParseWholeNumber(text), std::nullopt) << text;
  }
}

TEST(Units, ReadSizesAsPeopleWriteThem) {
  for (const auto& [text, bytes] :
       std::initializer_list<std::pair<const char*, uint64_t>>{{"4096", 4096},
                                                               {"4,096 B", 4096},
                                                               {"1.k", 1024},
                                                               {".5kB", 512},
                                                               {"100MB", 104857600},
                                                               {"64 MiB ", 67108864},
                                                               {"1.5GiB", 1610612736},
                                                               {"8g", 8589934592},
                                                               {"2t", 2199023255552},
                                                               {"1e3b", 1000}}) {
    EXPECT_EQ(ParseSize(text), bytes) << text;
  }
  for (const char* text : {"", "b", "kb", "-1k", "1,5m", "1kk", "1p", "1m1k", "99999999t"}) {
    EXPECT_EQ(ParseSize(text), std::nullopt) << text;
  }
}

TEST(Units, ReadTimesAsPeopleWriteThem) {
  for (const char* text : {"90s", "1.5min", "1.5m", "1m30s", "1 MIN 30 s", "0.025h", "90,000ms",
                           "9e7us", "90000000000ns", "+90s"}) {
    EXPECT_EQ(ParseDuration(text, BareTime::kRefused), 90'000'000'000) << text;
  }
  for (const char* text :
       {"", "s", "soon", "-1s", "2,5", "1h30", "1d", "1s.", "infs", "3000000h"}) {
    EXPECT_EQ(ParseDuration(text, BareTime::kSeconds), std::nullopt) << text;
  }
}

TEST(Units, TakeATimeWithoutAUnitOnlyWhereAsked) {
  EXPECT_EQ(ParseDuration("2.5", BareTime::kSeconds), 2'500'000'000);
  EXPECT_EQ(ParseDuration("2.5", BareTime::kRefused), std::nullopt);
  EXPECT_EQ(ParseDuration("0", BareTime::kRefused), 0);
}

TEST(Units, AreWrittenForPeople) {
  EXPECT_EQ(ExactDuration(120'000'000'000), "2min");
  EXPECT_EQ(ExactDuration(1'500'000), "1500us");
  EXPECT_EQ(ReadableDuration(1'234'567), "1.23 ms");
  EXPECT_EQ(WithSeparators(999), "999");
  EXPECT_EQ(WithSeparators(1'234'567), "1,234,567");
  EXPECT_EQ(ReadableShare(0.1234), "12.3%");
  EXPECT_EQ(ReadableShare(std::nullopt), "-");
  EXPECT_EQ(Rounded(0), "0.00");
  EXPECT_EQ(Rounded(-0.00123), "-0.0012");
}

}  // namespace
}  // namespace startrail
