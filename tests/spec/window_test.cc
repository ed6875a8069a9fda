#include "spec/window.h"

#include <string>

#include "gtest/gtest.h"
#include "tests/spec/helpers.h"

namespace startrail {
namespace {

TEST(Window, DuringIsACallAndItsReturn) {
  const Spec spec = MustParse("window { during: call 5 of Workload.run; }");
  EXPECT_EQ(spec.Expand(),
            "window {\n  start: call 5 of \"Workload.run\";\n"
            "  stop: return 5 of \"Workload.run\";\n}\n");
  EXPECT_EQ(MustParse(spec.Expand()).Expand(), spec.Expand());
  EXPECT_TRUE(spec.HasMethodWindow());
  EXPECT_TRUE(spec.WindowWatches("Workload", "run"));
  EXPECT_FALSE(spec.WindowWatches("Workload", "main"));
}

TEST(Window, TakesTimes) {
  const Spec spec = MustParse("window { stop: 0.1s; start: 250MS; stop: 1.5min }");
  EXPECT_EQ(spec.window.start.value().nanos, 250'000'000);
  EXPECT_EQ(spec.Expand(), "window {\n  start: 250ms;\n  stop: 90s;\n}\n");
  EXPECT_FALSE(spec.HasMethodWindow());
  EXPECT_TRUE(MustParse("use gc;").window.IsWholeRun());
}

TEST(Window, RefusesWhatCannotWork) {
  for (const auto& [rules, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"start: 5", "or a time such as 500ms, 2s or 1min, found '5'"},
           {"start: call 0 of a.b", "expected a whole number from 1, found '0'"},
           {"start: call 1 a.b", "expected 'of'"},
           {"during: 2s", "'during' takes a call"},
           {"strat: 2s", "did you mean 'start'?"},
           {"start: 2s; stop: 2000ms", "1:21: the window stops before it starts"},
           {"start: return 2 of a.b; stop: call 2 of a.b", "the window stops before it starts"}}) {
    EXPECT_NE(ParseError("window { " + rules + " }").find(cause), std::string::npos) << rules;
  }
  EXPECT_EQ(ParseError("window { start: call 9 of a.b; stop: call 1 of a.c; }"), "");
}

TEST(Period, FollowsTheRulesOfOtherSettings) {
  const auto periods = [](const Spec& spec) {
    std::string text;
    for (const RecordType& type : spec.schema.types) {
      if (type.period != 1) text += type.name + "/" + std::to_string(type.period) + " ";
    }
    return text;
  };
  const Spec spec = MustParse(R"(
    default { period: 10; }
    event ObjectAlloc { *: yes; }
    event MethodEntry { period: 1; }
    event MethodExit { counted: yes; }
    event GCStart { period: 3; })");
  EXPECT_EQ(periods(spec), "ObjectAlloc/10 GCStart/3 ");
  EXPECT_EQ(periods(MustParse(spec.Expand())), periods(spec));
  EXPECT_EQ(periods(MustParse("event GCStart {} event * { period: 2; }")), "GCStart/2 ");
  EXPECT_EQ(ParseError("default { period: yes; }"),
            "test.sj:1:19: expected a whole number from 1, found 'yes'");
}

}  // namespace
}  // namespace startrail
