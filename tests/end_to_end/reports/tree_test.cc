// Reports and exports as operations in the tree.
#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

using testing::Contains;

std::string SpecFor(const Argv& words) {
  Argv arguments = {"spec", "--for"};
  arguments.insert(arguments.end(), words.begin(), words.end());
  return OutputOf(StartrailCommand(arguments));
}

TEST(ReportsInTheTree, TheSmallestSpecServesEach) {
  EXPECT_EQ(SpecFor({"reports.flat", "exports.dot"}), "event MethodEntry { recorded: yes; }\n");
  EXPECT_THAT(Columns({"report", "flat", TraceProfiled(10, SpecFor({"reports.flat"}))},
                      {"method", "calls"}),
              Contains("leaf 11"));
  const std::string by_bytes = SpecFor({"exports.collapsed", "--set", "exports.by=allocation"});
  EXPECT_THAT(
      LinesOf(ReadFile(Export("collapsed", TraceProfiled(10, by_bytes), {"--by", "allocation"}))),
      Contains("Profiled.main;Profiled.heavy;long[] 320"));
  const std::string all = TraceProfiled(10, SpecFor({"reports", "exports"}));
  EXPECT_THAT(OutputOf(StartrailCommand({"metrics", all, "--enable", "reports"})),
              HasSubstr("Contended locks"));
}

TEST(ReportsInTheTree, OnlyItsOwnNameAsksForTheObjectGraph) {
  for (const char* pack : {"*", "transformers", "metrics", "objects", "reports", "exports"})
    EXPECT_THAT(SpecFor({pack}), testing::Not(HasSubstr("ObjectGraph"))) << pack;
  for (const char* name : {"objects.drag", "reports.deaths", "reports.cache", "exports.gctrace"})
    EXPECT_THAT(SpecFor({"reports", name}), HasSubstr("ObjectGraph")) << name;
}

TEST(ReportsInTheTree, OnePassGivesWhatTheCommandsDo) {
  const std::string trace = TraceProfiled();
  const std::string output = OutputOf(
      StartrailCommand({"metrics", trace, "--disable", "printers", "--enable",
                        "reports.callers,reports.lines", "--set", "reports.limit=2", "--set",
                        "reports.callers.by=calls", "--enable", "exports.collapsed", "--set",
                        "exports.collapsed.output=stacks", "--set", "exports.threads=yes"}));
  EXPECT_EQ(output,
            OutputOf(StartrailCommand({"report", "callers", trace, "-n", "2", "--by", "calls"})) +
                OutputOf(StartrailCommand({"report", "lines", trace, "-n", "2"})));
  EXPECT_EQ(ReadFile(ScratchFolder() + "/stacks"),
            ReadFile(Export("collapsed", trace, {"--threads"})));

  const Outcome nowhere = Startrail({"metrics", trace, "--enable", "exports.dot"});
  EXPECT_EQ(nowhere.exit_code, 2);
  EXPECT_THAT(nowhere.err, HasSubstr("exports.dot: export needs"));
  const Outcome lacking =
      Startrail({"metrics", trace, "--enable", "reports.flat", "--set", "reports.flat.by=time"});
  EXPECT_EQ(lacking.exit_code, 1);
  EXPECT_THAT(lacking.err, HasSubstr("time: yes"));
}

}  // namespace
}  // namespace startrail
