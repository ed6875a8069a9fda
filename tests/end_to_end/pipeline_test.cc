// Switching operations, triggers, and `spec --for`, as a user would. The counts are worked out in
// the programs' comments.
#include <nlohmann/json.hpp>
#include <string>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Outcome RunTool(const Argv& arguments) { return RunProcess(StartrailCommand(arguments)); }

TracedRun TraceAlone(const std::string& program, const std::string& spec = "use metrics;") {
  const std::string scope = " scope { include class " + program + "*; }";
  return TraceJava(program, "spec=" + WriteScratchFile("alone.sj", spec + scope), {"-Xmx256m"});
}

TEST(PipelineCommands, ListTheTreeWithWhatIsOn) {
  const std::string tree = RunTool({"operations", "--disable", "objects", "--every", "2 GCs"}).out;
  EXPECT_THAT(
      tree, ContainsRegex(
                "^transformers\n  deaths +off .*\n  lifetimes +off .*\n  threads +on .*\nmetrics\n"
                "  base\n    bytes.value +on .*\ntriggers\n.*\n  gc +on [^\n]*\n"
                " +every=2 .*\nprinters\n"));
  EXPECT_THAT(RunTool({"operations", "objects.liveSize"}).out,
              ContainsRegex("uses transformers.lifetimes\n.*needs event ObjectFree"));
}

TEST(PipelineCommands, NameTheMistakeBeforeReadingATrace) {
  const std::vector<std::pair<Argv, std::string>> mistakes = {
      {{"--enable", "triggers.byts"}, "did you mean 'triggers.bytes'"},
      {{"--enable", "triggers"}, "only one trigger"},
      {{"--every", "1000"}, "a number and a unit"},
      {{"--every", "0 calls"}, "from 1 up"},
      {{"--set", "triggers.gc.evry=2"}, "did you mean 'every'"},
      {{"--run-time", "2,5"}, "is not a time"},
      {{"--disable", "printers"}, "no printer is on"},
      {{"--metric", "AOA", "--disable", "dacapo.AOA"}, "both asked for and switched off"},
      {{"--jobs", "5000"}, "at most 1024"},
  };
  for (auto [arguments, message] : mistakes) {
    arguments.insert(arguments.begin(), {"metrics", "absent.trail"});
    const Outcome outcome = RunTool(arguments);
    EXPECT_EQ(outcome.exit_code, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(PipelineCommands, SpecForServesItsOperationsAndNoMore) {
  EXPECT_EQ(RunTool({"spec", "--for", "base.bytes", "triggers.gc"}).out,
            "event GCFinish { recorded: yes; }\n"
            "event ObjectAlloc { recorded: yes; method_id: yes; size: yes; }\n");
  const auto metrics = [](const TracedRun& run) {
    return nlohmann::json::parse(run.Tool("metrics", {"--format", "json", "--space", "app"}));
  };
  const std::string spec = RunTool({"spec", "--for", "printers.metrics"}).out;
  EXPECT_THAT(spec, Not(HasSubstr("obj_id")));
  nlohmann::json smallest = metrics(TraceAlone("MetricCalls", spec));
  EXPECT_EQ(smallest["spaces"]["app"].size(), 46 + 19);
  EXPECT_EQ(smallest["spaces"], metrics(TraceAlone("MetricCalls"))["spaces"]);
}

TEST(PipelineCommands, TriggersGiveAMetricForEachInterval) {
  const TracedRun run = TraceAlone("MetricLifetimes");
  const auto rows = [&](const std::string& every, const std::string& metric) {
    return run.Tool("metrics", {"--every", every, "--metric", metric});
  };
  // The first array has 56 bytes, and the other 40 have 1,016 each.
  EXPECT_EQ(rows("16kB", "base.appObjects"),
            "interval\tstart\tend\tbase.appObjects\n"
            "1\t0\t17328\t18\n2\t17328\t33584\t16\n3\t33584\t40696\t7\n");
  // After the collection, only main's return is left.
  EXPECT_THAT(rows("gc", "base.instructions"), testing::EndsWith("\n2\t1\t1\t1\n"));
  // The class initialiser, and then main.
  EXPECT_THAT(rows("1 call", "base.methods"), HasSubstr("\n1\t0\t1\t1\n2\t1\t2\t1\n"));
  EXPECT_THAT(rows("1,000 min", "base.objects"), ContainsRegex("\n1\t0\t[0-9]+\t41\n$"));
}

TEST(PipelineCommands, TheExampleFindsRecursion) {
  const TracedRun run = TraceAlone("MetricControl");
  EXPECT_EQ(run.Tool("metrics", {"--enable", "examples.recursion", "--disable", "printers"}),
            "method\tdepth\nMetricControl.down(I)V\t4\n");
  EXPECT_THAT(run.Tool("metrics", {"--enable", "examples,printers.counts", "--set", "*.by=method",
                                   "--set", "examples.least=5", "--metric", "base.appMethods"}),
              ContainsRegex("down\t\\(I\\)V\t4\n.*method\tdepth\n6\n$"));
}

TEST(PipelineCommands, TheStyleSheetMakesAPageWithXsltproc) {
  const std::string spec = "use bytecode; scope { include class MetricData; }";
  const TracedRun run =
      TraceJava("MetricData", "spec=" + WriteScratchFile("data.sj", spec), {"-D<b>"});
  const std::string xml = run.Tool("metrics", {"--format", "xml", "--every", "1k bytecodes"});
  const Outcome page =
      RunProcess({"xsltproc", WriteScratchFile("metrics.xsl", RunTool({"metrics", "--xsl"}).out),
                  WriteScratchFile("run.xml", xml)});
  ASSERT_EQ(page.exit_code, 0) << page.err;
  EXPECT_EQ(page.err, "");
  std::string html = page.out;
  std::erase(html, '\n');
  EXPECT_THAT(html, HasSubstr(" -D&lt;b&gt; "));
  EXPECT_THAT(html,
              HasSubstr("<th>base.instructions.value</th><td>1,130</td><td>1,130</td><td>0<"));
  EXPECT_THAT(html, HasSubstr("<th>1 main</th><td>100.00%</td><td>100.00%</td><td>N/A</td>"));
  EXPECT_THAT(html, HasSubstr("<dt>base.bytes.value</dt>"));
  EXPECT_THAT(html, ContainsRegex("<h2>interval 2: 10.. to 1130 bytecodes</h2>"));
}

}  // namespace
}  // namespace startrail
