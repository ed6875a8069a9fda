#include "spec/diagnostics.h"

#include <gtest/gtest.h>

#include <vector>

#include "tests/spec/helpers.h"

namespace startrail {
namespace {

TEST(SuggestName, FindsWhatWasMeant) {
  const std::vector<std::string_view> names = {"all",
                                               "calls",
                                               "Dfs",
                                               "Dfs$Node",
                                               "com.example.Shop$Cart",
                                               "Cartel",
                                               "java.util.HashMap",
                                               "a.b.Shop",
                                               "Shop",
                                               "com.example.Shop"};
  for (const auto& [typed, meant] :
       std::vector<std::pair<std::string, std::string>>{{"call", "calls"},
                                                        {"Dfs.Node", "Dfs$Node"},
                                                        {"Cart", "com.example.Shop$Cart"},
                                                        {"Hashmap", "java.util.HashMap"},
                                                        {"Shpo", "Shop"},
                                                        {"com.exmaple.*", "com.example.Shop"}}) {
    EXPECT_EQ(SuggestName(typed, names), "; did you mean '" + meant + "'?");
  }
  EXPECT_TRUE(SuggestName("xyzzy", names).starts_with("; the nearest is "));
}

TEST(SpecErrors, NameTheFileOfPartsThatDoNotGoTogether) {
  EXPECT_EQ(ParseError("use graph; scope { include class a.*; }"),
            "test.sj: the object graph needs every write, so it goes with no scope and no window");
  EXPECT_EQ(ParseError("use gc; values { method a.B.c; }"),
            "test.sj: values need every MethodEntry; add to the spec: use calls;");
}

}  // namespace
}  // namespace startrail
