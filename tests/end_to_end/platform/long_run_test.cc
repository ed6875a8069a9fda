// A replay forgets the classes that the JVM has unloaded, and gives the same results.
#include <filesystem>
#include <functional>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "base/files.h"
#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tools/analyzer/operations/checker.h"
#include "tools/analyzer/operations/counts.h"
#include "tools/analyzer/operations/info.h"
#include "tools/analyzer/operations/metric_formats.h"
#include "tools/analyzer/pipeline.h"
#include "tools/analyzer/replay.h"
#include "tools/each/call_columns.h"
#include "tools/each/call_counter.h"
#include "tools/reports/command_operation.h"

namespace startrail {
namespace {

using testing::HasSubstr;

constexpr uint64_t kLoaders = 2400;
constexpr const char* kMaker = "ClassMaker 16 150 300";

class LastProgram : public Operation {
 public:
  explicit LastProgram(bool forgets) : forgets_(forgets) {}

  bool TakesRetired() const override { return forgets_; }
  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    for (const auto& [id, info] : trace.program.classes())
      made += info.has_class_file && info.name.starts_with("ClassMaker$Made") ? 1 : 0;
  }

  size_t made = 0;

 private:
  bool forgets_;
};

using Strings = std::vector<std::string>;
using Output = std::function<Strings(const std::string& trace, LastProgram&, size_t jobs)>;

// What metrics, counts and info print.
Strings OutputOf(const std::string& trace, LastProgram& program, size_t jobs) {
  using enum CountsOperation::By;
  std::ostringstream out;
  MetricsOperation metrics{SpaceRule()};
  CountsOperation instructions(kInstruction, Space::kApp, {}, out);
  CountsOperation methods(kMethod, Space::kWhole, {}, out);
  CountsOperation allocations(kAllocation, Space::kWhole, {}, out);
  InfoOperation info(/*in_full=*/true, out);
  Checker checker;
  const std::array<Operation*, 7> all = {&metrics, &instructions, &methods, &allocations,
                                         &info,    &checker,      &program};
  EXPECT_TRUE(
      Replay(*TraceReader::Open(trace).value(), all, {.jobs = jobs, .retired_bytes = 0}).ok());
  EXPECT_THAT(checker.verdict().faults, testing::IsEmpty());
  WriteMetrics("json", metrics.report(), out);
  return LinesOf(out.str());
}

// What these operations of the tree print or export, with those settings.
Output OutputOfOperations(const Strings& names, const Strings& settings, const RunPart& part = {}) {
  [[maybe_unused]] static const bool in_tree = (CommandOperation::AddAllToTree(), true);
  return [=](const std::string& trace, LastProgram& program, size_t jobs) {
    static int runs = 0;
    const std::string prefix = absl::StrCat(ScratchFolder(), "/", ++runs);
    Pipeline pipeline;
    EXPECT_TRUE(pipeline.Switch(names, {}).ok());
    for (const std::string& setting : settings) EXPECT_TRUE(pipeline.Set(setting).ok()) << setting;
    for (const std::string& name : names) {
      if (name.starts_with("exports."))
        pipeline.Set(absl::StrCat(name, ".output=", prefix, name)).IgnoreError();
    }
    std::ostringstream out;
    Assembly assembly(pipeline, out);
    std::vector<Operation*> operations = assembly.Enabled();
    std::vector<CommandOperation*> commands;
    const std::unique_ptr<TraceReader> reader = TraceReader::Open(trace).value();
    for (Operation* operation : operations) {
      auto* const command = dynamic_cast<CommandOperation*>(operation);
      if (command == nullptr) continue;
      EXPECT_EQ(commands.emplace_back(command)->Open(""), kExitOk);
      EXPECT_EQ(command->Prepare(reader->header().schema), kExitOk);
    }
    operations.push_back(&program);
    EXPECT_TRUE(Replay(*reader, operations, {.jobs = jobs, .part = part, .retired_bytes = 0}).ok());
    for (CommandOperation* command : commands) EXPECT_EQ(command->Close(kExitOk), kExitOk);
    for (const std::string& name : names) {
      if (name.starts_with("exports.")) out << ReadFile(prefix + name, 1 << 28).value();
    }
    EXPECT_THAT(out.str(), HasSubstr(names[0].starts_with("triggers") ? "size" : "Made0000003"));
    return LinesOf(out.str());
  };
}

Strings CostsOfCalls(const std::string& trace, LastProgram& program, size_t jobs) {
  CallCounter counter({.choice = {.methods = {"getAsInt"}}, .with_shares = true});
  const std::array<Operation*, 2> both = {&counter, &program};
  EXPECT_TRUE(
      Replay(*TraceReader::Open(trace).value(), both, {.jobs = jobs, .retired_bytes = 0}).ok());
  Strings lines;
  for (const auto& [key, row] : counter.table().rows) {
    std::string& line = lines.emplace_back(key);
    for (const auto figure : FiguresOf(row, counter.table()))
      absl::StrAppend(&line, " ", figure.value_or(0));
  }
  EXPECT_GE(lines.size(), kLoaders);
  return lines;
}

void ExpectSameWithoutTheRetired(const TracedRun& run, const Output& output_of = OutputOf) {
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const std::string trace = std::filesystem::path(ScratchFolder()) / run.trace;
  LastProgram whole(/*forgets=*/false);
  const Strings expected = output_of(trace, whole, 1);
  EXPECT_GE(whole.made, kLoaders);
  for (const size_t jobs : {1, 4}) {
    LastProgram rest(/*forgets=*/true);
    const Strings lines = output_of(trace, rest, jobs);
    ASSERT_EQ(lines.size(), expected.size());
    for (size_t i = 0; i < lines.size(); ++i) ASSERT_EQ(lines[i], expected[i]);
    // The last two seconds or so are still there.
    EXPECT_LT(rest.made, kLoaders * 3 / 4);
  }
}

TEST(LongRun, RetiredClassesCountAsIfTheyHadStayed) {
  const TracedRun run = TraceJava(kMaker, "spec=metrics");
  ExpectSameWithoutTheRetired(run);
  // Loader N takes N modulo 20 steps.
  EXPECT_EQ(Sum(run.CountsOf("ClassMaker$Made", "method"), "* step *"), kLoaders / 20 * 190);
  ExpectSameWithoutTheRetired(
      run,
      OutputOfOperations({"reports.flat", "reports.callers", "reports.methods", "reports.lines",
                          "reports.allocations", "reports.polymorphism", "reports.exceptions",
                          "exports.pprof", "exports.callgrind", "exports.dot"},
                         {"reports.*.format=tsv"}));
  ExpectSameWithoutTheRetired(
      run, OutputOfOperations({"reports.lines", "reports.allocations", "exports.collapsed"},
                              {"reports.*.format=tsv", "reports.*.blame=app"}));
  ExpectSameWithoutTheRetired(run, OutputOfOperations({"triggers.gc"}, {"triggers.gc.every=2"}));
  ExpectSameWithoutTheRetired(run, CostsOfCalls);
}

TEST(LongRun, AlsoInTheOtherExportsAndUnderACall) {
  WriteScratchFile("own.sj", "use metrics; scope { include class ClassMaker*; }");
  const TracedRun run = TraceJava(kMaker, "spec=own.sj");
  ExpectSameWithoutTheRetired(
      run, OutputOfOperations({"exports.lcov", "exports.perfetto", "exports.csv", "exports.sqlite"},
                              {"exports.csv.event=MethodEntry"}));
  ExpectSameWithoutTheRetired(
      run, OutputOfOperations({"reports.flat", "reports.lines"}, {"reports.*.format=tsv"},
                              {.under = {"getAsInt"}}));
}

TEST(LongRun, AlsoInTheCallsThatMayBeMade) {
  WriteScratchFile("own.sj", "use metrics; scope { include class ClassMaker*; }");
  ExpectSameWithoutTheRetired(
      TraceJava(absl::StrCat("-Dnames=7 ", kMaker), "spec=own.sj"),
      OutputOfOperations({"exports.dot", "reports.polymorphism"},
                         {"exports.dot.may_call=yes", "reports.*.format=tsv"}));
}

TEST(LongRun, AlsoInTheObjectGraph) {
  ExpectSameWithoutTheRetired(
      TraceJava(kMaker, "spec=graph"),
      OutputOfOperations({"reports.deaths", "reports.cache", "exports.gctrace"},
                         {"reports.*.format=tsv", "exports.gctrace.no_calls=yes"}));
}

TEST(LongRun, AlsoInLocksAndLifetimes) {
  WriteScratchFile("objects.sj", "use lifetimes; use locks;");
  const TracedRun run = TraceJava(kMaker, "spec=objects.sj");
  for (const char* report : {"reports.locks", "reports.allocations"})
    ExpectSameWithoutTheRetired(run, OutputOfOperations({report}, {"reports.*.format=tsv"}));
}

TEST(LongRun, AlsoWithCountersAndParts) {
  const TracedRun run = TraceJava(kMaker, "spec=counts,split=256k");
  ExpectSameWithoutTheRetired(run);
  ExpectSameWithoutTheRetired(run, OutputOfOperations({"exports.lcov"}, {}));
}

TEST(LongRun, PatternsStillMatchWhatIsForgotten) {
  const std::string first = "ClassMaker$Made0000001";
  WriteScratchFile("first.sj", "use metrics; scope { include class ClassMaker*; include method " +
                                   first + ".step; }");
  const TracedRun run = TraceJava(kMaker, "spec=first.sj");
  const Outcome steps = Startrail({"print", run.trace, "--event", "MethodEntry", "--class", first,
                                   "--method", first + ".step", "--app", first, "--space", "app"});
  EXPECT_EQ(steps.exit_code, 0);
  EXPECT_EQ(steps.err, "");
  EXPECT_EQ(Occurrences(steps.out, ".step("), 1);
  EXPECT_THAT(Startrail({"print", run.trace, "--event", "ClassLoad", "--class", first + "0"}).err,
              HasSubstr("matches no class; did you mean '" + first));
}

}  // namespace
}  // namespace startrail
