#include "spec/option.h"

#include "gtest/gtest.h"

namespace startrail {
namespace {

TEST(Options, ReadNumbersOfTheirKind) {
  using enum OperationOption::Kind;
  const auto read = [](OperationOption::Kind kind, const char* text) {
    OperationOption option{"n", kind, "", ""};
    return option.Set(text).ok() ? option.number() : -1;
  };
  EXPECT_EQ(read(kCount, "1.1m"), 1'100'000);
  EXPECT_EQ(read(kBytes, "64 MiB"), 64 << 20);
  EXPECT_EQ(read(kSeconds, "2500ms"), 2.5);
  EXPECT_EQ(read(kSeconds, "2.5"), 2.5);
  EXPECT_EQ(read(kNumber, "0"), 0);
  for (const auto kind : {kCount, kBytes, kSeconds}) EXPECT_EQ(read(kind, "0"), -1);
  for (const auto kind : {kCount, kBytes, kSeconds, kNumber}) EXPECT_EQ(read(kind, ""), -1);
}

TEST(Options, SetTheirVariablesUnlessTheTextIsWrong) {
  using enum OperationOption::Kind;
  const auto set = [](OperationOption::Kind kind, OperationOption::Variable variable,
                      const char* text) {
    OperationOption option{"n", kind, "", "", {}, "", variable};
    if (kind == kChoice) option.choices = {"tsv", "csv"};
    return std::string(option.Set(text).message());
  };
  bool flag = false;
  uint64_t bytes = 0;
  std::string word;
  std::vector<std::string> list;
  EXPECT_EQ(set(kSwitch, &flag, "On") + set(kBytes, &bytes, "2k") + set(kChoice, &word, " CSV") +
                set(kList, &list, "a,B"),
            "");
  EXPECT_EQ(set(kSwitch, &flag, "flase"), "'flase' is neither yes nor no; did you mean 'false'?");
  EXPECT_EQ(set(kBytes, &bytes, "2x"), "'2x' is not a size, such as 4096 or 64m");
  EXPECT_EQ(set(kChoice, &word, "xml"), "'xml' is not one of tsv, csv");
  EXPECT_TRUE(flag);
  EXPECT_EQ(bytes, 2048);
  EXPECT_EQ(word, "csv");
  EXPECT_EQ(list, (std::vector<std::string>{"a", "B"}));
}

}  // namespace
}  // namespace startrail
