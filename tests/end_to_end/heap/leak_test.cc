#include "absl/strings/str_cat.h"
#include "tests/end_to_end/heap/tables.h"

namespace startrail {
namespace {

// Runs the first block of commands under the recipe's heading, and gives what each prints.
Row FollowRecipe(const std::string& jvm_options) {
  EXPECT_EQ(RunProcess({JdkTool("jar"), "cfe", "app.jar", "com.example.Session", "-C",
                        BuildPath("java/heap_programs"), "com"})
                .exit_code,
            0);
  const std::string doc = ReadFile(SourcePath("docs/recipes.md"));
  const size_t start = doc.find("\n\n    ", doc.find("## Find the allocation site of a leak")) + 2;
  const std::string path = "PATH=" + BuildPath("") + ":" + JdkTool("") + ":/usr/bin:/bin";
  Row outputs;
  for (const std::string& command :
       Row(absl::StrSplit(doc.substr(start, doc.find("\n\n", start) - start), '\n'))) {
    const Outcome outcome =
        RunProcess({"env", path, "JDK_JAVA_OPTIONS=-XX:+UseSerialGC -Xmn100m " + jvm_options, "sh",
                    "-c", command});
    EXPECT_EQ(outcome.exit_code, 0) << command << outcome.err;
    outputs.push_back(outcome.out);
  }
  return outputs;
}

// A session has 16 bytes, and its buffer 2,016. The one in `current` is no leak.
void ExpectLeak(const Row& outputs, int grown, int leaked, const std::string& share) {
  ASSERT_EQ(outputs.size(), 4);
  EXPECT_EQ(Rows(outputs[1]).at(0).at(2), "com.example.Session.LISTENERS.elementData");
  EXPECT_TRUE(Has(outputs[1], absl::StrCat("\tbyte[]\t", leaked, "\t", 2016 * leaked)))
      << outputs[1];
  EXPECT_TRUE(Has(outputs[1], "\tcom.example.Session.<init>\tcom/example/Session.java\t15\n"));
  const Row site = Rows(outputs[2]).at(0);
  EXPECT_EQ((Row{site[0], site[1], site[4], site[5], site[6]}),
            (Row{"com.example.Session", "<init>", "byte[]", absl::StrCat(grown),
                 absl::StrCat(2016 * grown)}));
  EXPECT_TRUE(Has(outputs[3], "\nstatic LISTENERS\t")) << outputs[3];
  const Row last = Rows(outputs[3]).back();
  EXPECT_EQ(
      Row(last.begin() + 2, last.end()),
      (Row{"com.example.Session", "16", absl::StrCat(leaked), absl::StrCat(16 * leaked), share}));
}

Row LeakTriggers() { return Column(Output({"heap", "leak.trail", "--list"}), 1); }

TEST(LeakRecipe, WorksOnAProgramThatNeverCollects) {
  ExpectLeak(FollowRecipe("-Dcached=0 -Dsessions=990 -Dperiod=1000"), 100, 99, "99.0%");
  EXPECT_EQ(LeakTriggers(), (Row{"start", "exit"}));
}

TEST(LeakRecipe, PassesOverTheWarmUpOfOneThatCollectsOften) {
  // Of 40 collections, numbers 1, 2, 4, 8, 16 and 32 are dumped. The middle dump is that of
  // number 4.
  ExpectLeak(FollowRecipe("-Dcached=100 -Dsessions=4000 -Dperiod=100"), 360, 400, "99.7%");
  EXPECT_EQ(LeakTriggers(), (Row{"start", "gc", "gc", "gc", "gc", "gc", "gc", "exit"}));
}

TEST(HeapNames, WhatMatchesNothingIsNamedWithTheNearest) {
  const std::string trace = TraceJava("HeapHolder", "spec=heap,heapdump=start+exit").trace;
  for (const auto& [words, message] : std::vector<std::pair<Argv, std::string>>{
           {{"heap", trace, "--path", "HeapHolder.Child"},
            "HeapHolder.Child; did you mean 'HeapHolder$Child'?"},
           {{"heap", trace, "--path", "java/util/HashMap"}, "did you mean 'java.util.HashMap'?"},
           {{"heap", trace, "--under", "999999999"}, "no object 999999999"},
           {{"heap", trace, "--show", "999999999"}, "no object 999999999"},
           {{"heap", trace, "--show", "Child"}, "Child is not an object id"},
           {{"heap", trace, "--suspects", "--blame", "app"}, "use spec=lifetimes"},
           {{"heap", trace, "--dump", "0"}, "no heap dump 0; it has 1 to 2"},
           {{"heap", trace, "--dump", "lst"}, "'lst' is not a dump"},
           {{"heap", trace, "--since", "0"}, "no heap dump 0; it has 1 to 2"},
           {{"heap", trace, "--since", "1", "--dump", "3"}, "no heap dump 3; it has 1 to 2"},
           {{"heap", trace, "--list", "--dump", "3"}, "no heap dump 3; it has 1 to 2"},
           {{"export", "hprof", trace, "--dump", "0", "-o", "x.hprof"},
            "no heap dump 0; it has 1 to 2"}}) {
    const Outcome outcome = Startrail(words);
    EXPECT_NE(outcome.exit_code, 0) << message;
    EXPECT_TRUE(outcome.out.empty() && Has(outcome.err, message)) << outcome.out << outcome.err;
  }
}

}  // namespace
}  // namespace startrail
