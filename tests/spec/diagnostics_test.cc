#include "spec/diagnostics.h"

#include <gtest/gtest.h>

#include <vector>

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

}  // namespace
}  // namespace startrail
