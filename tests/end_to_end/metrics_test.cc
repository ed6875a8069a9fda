// Each expected value is worked out from the comments in the program's source.
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/sanitizer.h"

namespace startrail {
namespace {

using Json = nlohmann::json;

// A small heap has compressed references on every JDK, which the object sizes below assume.
TracedRun Trace(const std::string& program, const std::string& options = "spec=metrics") {
  return TraceJava(program, options, {"-Xmx256m"});
}

Json MetricsOf(const TracedRun& run, Argv arguments = {}) {
  arguments.insert(arguments.end(), {"--format", "json"});
  return Json::parse(run.Tool("metrics", arguments));
}

void ExpectValues(const Json& space, const std::map<std::string, double>& expected) {
  for (const auto& [name, value] : expected) {
    ASSERT_TRUE(space.contains(name) && space[name].is_number()) << name;
    EXPECT_DOUBLE_EQ(space[name].get<double>(), value) << name;
  }
}

void ExpectShares(const Json& space, const std::string& name, const std::vector<double>& shares) {
  const Json& bins = space.at(name);
  ASSERT_EQ(bins.size(), shares.size()) << name;
  for (size_t i = 0; i < shares.size(); ++i) {
    EXPECT_DOUBLE_EQ(bins[i].at("share").get<double>(), shares[i]) << name << " " << i;
  }
}

TEST(Metrics, OfArraysFloatsAndFields) {
  const Json app = MetricsOf(Trace("MetricData"))["spaces"]["app"];
  constexpr double kExecuted = 9 + 2 + 3 * 101 + 8 * 100 + 6 + 4 + 2 + 3 + 1;
  constexpr double kRun = 9 + 2 + 3 + 8 + 6 + 4 + 2 + 3 + 1;
  constexpr double kBytes = 24 + 24 + 816;  // a header of 16, the elements, and padding to 8
  const auto density = [](double count) { return count * 1000 / kExecuted; };
  ExpectValues(app, {
                        {"base.instructions.value", kExecuted},
                        {"base.methods.value", 1},
                        {"base.classes.value", 1},
                        {"base.objects.value", 3},
                        {"base.bytes.value", kBytes},
                        {"size.loadedClasses.value", 1},
                        {"size.loadedMethods.value", 2},
                        {"size.load.value", kRun + 3},  // with the constructor
                        {"size.run.value", kRun},
                        {"size.deadCode.value", 3},
                        {"size.codeCoverage.value", kRun / (kRun + 3)},
                        // 90% is 1,017: the loop's test and seven of its body make only 1,003.
                        {"size.hot.value", 11},
                        {"size.hot.percentile", 11 / kRun},
                        {"data.charArrayDensity.value", density(2)},
                        {"data.refArrayDensity.value", density(1)},
                        {"data.numArrayDensity.value", density(100)},
                        {"data.arrayDensity.value", density(103 + 1 + 3)},
                        {"data.floatDensity.value", density(4 * 100)},
                        {"pointer.fieldAccessDensity.value", density(102)},
                        {"pointer.refFieldAccessDensity.value", density(1)},
                        {"pointer.nonrefFieldAccessDensity.value", density(101)},
                        {"memory.byteAllocationDensity.value", density(kBytes)},
                        {"memory.objectAllocationDensity.value", density(3)},
                        {"memory.averageObjectSize.value", kBytes / 3},
                        {"concurrency.lockDensity.value", 0},
                        {"dacapo.BUB.value", kRun / 1000},
                        {"dacapo.BEF.value", density(101)},
                    });
  ExpectShares(app, "memory.objectSize.bin", {0, 0, 2.0 / 3, 0, 0, 0, 0, 0, 1.0 / 3});
  EXPECT_TRUE(app["polymorphism.receiverCacheMissRate.value"].is_null());
}

TEST(Metrics, OfVirtualCalls) {
  const Json app = MetricsOf(Trace("MetricCalls"))["spaces"]["app"];
  // By method: main 33, threeReceivers 16, oneReceiver 16, Square.sides 10, twoReceivers 8,
  // Square() 6, Triangle() 3, Box() 3, Shape.sides 2. 90% is 88.
  // By class: MetricCalls 73, Square 16, Triangle 3, Box 3, Shape 2.
  constexpr double kExecuted = 97;
  ExpectValues(app, {
                        {"base.instructions.value", kExecuted},
                        {"base.methods.value", 1 + 10 + 6 + 4},
                        {"base.classes.value", 5},
                        {"size.hotMethods.value", 6},
                        {"size.hotMethods.percentile", 6.0 / 9},
                        {"size.hotClasses.value", 2},
                        {"size.hotClasses.percentile", 2.0 / 5},
                        {"polymorphism.calls.value", 10},
                        {"polymorphism.callSites.value", 3},
                        {"polymorphism.invokeDensity.value", 10 * 1000 / kExecuted},
                        {"polymorphism.receiverPolyDensity.value", 2.0 / 3},
                        {"polymorphism.receiverPolyDensityCalls.value", 0.6},
                        {"polymorphism.receiverCacheMissRate.value", (3 + 2 + 1) / 10.0},
                        // A Box has the method of a Square.
                        {"polymorphism.targetPolyDensity.value", 1.0 / 3},
                        {"polymorphism.targetPolyDensityCalls.value", 0.4},
                        {"polymorphism.targetCacheMissRate.value", (2 + 1 + 1) / 10.0},
                    });
  ExpectShares(app, "polymorphism.receiverArity.bin", {1.0 / 3, 1.0 / 3, 1.0 / 3});
  ExpectShares(app, "polymorphism.receiverArityCalls.bin", {0.4, 0.2, 0.4});
  ExpectShares(app, "polymorphism.targetArity.bin", {2.0 / 3, 1.0 / 3, 0});
  ExpectShares(app, "polymorphism.targetArityCalls.bin", {0.6, 0.4, 0});
}

TEST(Metrics, OfLocks) {
  const Json app = MetricsOf(Trace("MetricLocks"))["spaces"]["app"];
  const double executed = app["base.instructions.value"];  // the wait for the thread varies
  ExpectValues(app, {
                        {"concurrency.lockDensity.value", 40 * 1000 / executed},
                        {"concurrency.lock.percentile", 1.0 / 4},
                        {"concurrency.contendedLockDensity.value", 1000 / executed},
                        {"concurrency.contendedLock.percentile", 1},
                    });
  // The synchronized block in run() takes 12 bytecodes.
  std::map<std::string, double> shares;
  for (const Json& bin : app["threads.share.bin"]) shares[bin["name"]] = bin["share"];
  EXPECT_DOUBLE_EQ(shares["Thread-0"], 12 / executed);
  EXPECT_DOUBLE_EQ(shares["main"], (executed - 12) / executed);
}

TEST(Metrics, OfControlFlow) {
  constexpr double kExecuted = (4 + 30 + 18 + 36 + 18 + 5 + 11) + (8 + 1 + 12) + 4;
  constexpr double kBranches = 10 + 9 + 6 + 4;
  constexpr double kBlocks = (1 + 10 + 9 + 9 + 6 + 5 + 4) + (4 + 1 + 3) + 1;
  ExpectValues(MetricsOf(Trace("MetricControl"))["spaces"]["app"],
               {{"base.instructions.value", kExecuted},
                {"control.branchDensity.value", kBranches * 1000 / kExecuted},
                {"control.branchTakenRate.value", (1 + 3 + 4 + 3) / kBranches},
                {"control.branchChangeRate.value", (1 + 5 + 1 + 1) / kBranches},
                {"control.blockLength.value", kExecuted / kBlocks},
                {"control.callDepth.value", (1 + 2 + 3 + 4 + 5 + 6) / 6.0},
                {"control.maxCallDepth.value", 6},
                {"control.exceptions.value", 2},
                {"control.exceptionDensity.value", 2000 / kExecuted},
                {"control.invokedynamicDensity.value", 1000 / kExecuted},
                {"dacapo.BUF.value", 0.005}});
}

TEST(MetricsOnce, OfDaCapo) {
  const Json app = MetricsOf(Trace("MetricRates"), {"--run-time", "2ms"})["spaces"]["app"];
  constexpr double kBytes = (16 + 88) * 10 / 2.0;
  ExpectValues(app, {{"dacapo.AOA.value", kBytes / 10},
                     {"dacapo.AOS.value", 16},
                     {"dacapo.AOM.value", 48},
                     {"dacapo.AOL.value", 80},
                     {"dacapo.ARA.value", kBytes / 2000},
                     {"dacapo.BGF.value", 7.0 / 2000},
                     {"dacapo.BPF.value", 14.0 / 2000},
                     {"dacapo.BAL.value", 21.0 / 2000},
                     {"dacapo.BAS.value", 28.0 / 2000}});
}

TEST(MetricsOnce, OfLifetimes) {
  const std::string spec =
      WriteScratchFile("own.sj", "use lifetimes; scope { include class MetricLifetimes; }");
  // The 30 arrays that die are followed by 39, 38 and so on down to 10 others.
  ExpectValues(MetricsOf(Trace("MetricLifetimes", "spec=" + spec))["spaces"]["app"],
               {{"objects.survivalRate.value", 11.0 / 41},
                {"objects.liveSize.value", 10 * 1016 + 56},
                {"objects.lifetime.value", (39 + 10) / 2.0 * 1016}});
}

TEST(MetricsOnce, OfSurvivalCountCollectionsAndNotPauses) {
  STARTRAIL_NEEDS_JDK(17);
  STARTRAIL_NEEDS_ZGC();
  const std::string spec =
      WriteScratchFile("own.sj", "use lifetimes; scope { include method Survivors.main; }");
  for (const char* collector : {"-XX:+UseG1GC", "-XX:+UseZGC", "-XX:+UseShenandoahGC"}) {
    SCOPED_TRACE(collector);
    const TracedRun run = TraceJava("Survivors", "spec=" + spec, {collector, "-Xmx128m"});
    ExpectValues(MetricsOf(run)["spaces"]["app"],
                 {{"objects.survivalRate.value", 0.1}, {"objects.liveSize.value", 50 * 1016}});
  }
}

// With is_true, the probes record each outcome from the branch's operands, and not by the path.
TEST(MetricsOnce, OfBranchesAgreeWithRecordedOutcomesAndFromParts) {
  const std::string scope =
      "scope { include class org.mozilla.javascript.Parser; "
      "include class org.mozilla.javascript.TokenStream; }";
  const auto trace = [&](const std::string& spec, const std::string& more = "") {
    return Trace("Workload rhino 1 1", "spec=" + WriteScratchFile("own.sj", spec + scope) + more);
  };
  std::istringstream lines(trace("use bytecode; event InstructionStart { is_true: yes; }")
                               .Tool("print", {"--event", "InstructionStart"}));
  std::map<std::string, bool> last;
  double branches = 0;
  double taken = 0;
  double changed = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.find("is_true=") == std::string::npos) continue;
    const bool jumps = line.find("is_true=true") != std::string::npos;
    const auto site = last.try_emplace(line.substr(0, line.find("is_true=")), jumps).first;
    branches += 1;
    taken += jumps ? 1 : 0;
    changed += std::exchange(site->second, jumps) != jumps ? 1 : 0;
  }
  ASSERT_GT(last.size(), 300);
  const Json whole_file = MetricsOf(trace("use metrics;"), {"--jobs", "1"})["spaces"]["app"];
  ExpectValues(whole_file, {{"control.branchTakenRate.value", taken / branches},
                            {"control.branchChangeRate.value", changed / branches}});

  TracedRun parts = trace("use metrics;", ",split=16k");
  parts.trace.insert(parts.trace.rfind('.'), ".0002");
  EXPECT_EQ(MetricsOf(parts, {"--jobs", "2"})["spaces"]["app"], whole_file);
}

TEST(Metrics, SpacesAddUpAndLibraryMovesClasses) {
  const TracedRun run = Trace("MetricCalls");
  const Json metrics = MetricsOf(run, {"--library", "MetricCalls$"});
  EXPECT_EQ(metrics["complete"], true);
  EXPECT_EQ(metrics["unavailable"].size(), 4 + 3 + 5);  // frees, the graph, DaCapo's rates
  EXPECT_THAT(metrics["unavailable"]["objects.liveSize.value"], testing::HasSubstr("ObjectFree"));
  EXPECT_THAT(metrics["unavailable"]["dacapo.ARA.value"], testing::HasSubstr("--run-time"));
  const Json& spaces = metrics["spaces"];
  EXPECT_EQ(spaces["whole"].size(), 46 + 19);  // those of *J, and ours that need no more
  EXPECT_EQ(spaces["app"]["base.instructions.value"], 73);
  EXPECT_EQ(spaces["app"]["base.classes.value"], 1);
  EXPECT_EQ(spaces["app"]["base.objects.value"], 3);
  for (const char* name : {"base.instructions.value", "base.methods.value", "base.classes.value",
                           "base.objects.value", "base.bytes.value", "size.run.value"}) {
    EXPECT_GT(spaces["lib"][name], 100) << name;
    EXPECT_EQ(spaces["whole"][name],
              spaces["app"][name].get<uint64_t>() + spaces["lib"][name].get<uint64_t>());
  }
}

TEST(Metrics, TheLineThatIsAskedForMakesAMetricAvailable) {
  const std::string name = "memory.byteAllocationDensity.value";
  const Json lacking = MetricsOf(Trace("MetricData", "spec=calls"));
  EXPECT_FALSE(lacking["spaces"]["app"].contains(name));
  const std::string reason = lacking["unavailable"][name];
  const std::string spec =
      WriteScratchFile("mended.sj", "use calls;\n" + reason.substr(reason.find("event ")));
  ExpectValues(MetricsOf(Trace("MetricData", "spec=" + spec))["spaces"]["app"],
               {{name, 864.0 * 1000 / 1130}});
}

TEST(Metrics, CountedEventsGiveTheTotalsOfTheWholeProgram) {
  const std::string spec = WriteScratchFile("counted.sj", R"(
      event InstructionStart { counted: yes; }
      event MethodEntry { counted: yes; }
      event ObjectAlloc { counted: yes; }
      scope { include class MetricCalls*; })");
  const Json metrics = MetricsOf(Trace("MetricCalls", "spec=" + spec));
  ExpectValues(
      metrics["spaces"]["whole"],
      {{"base.instructions.value", 97}, {"base.methods.value", 21}, {"base.objects.value", 3}});
  EXPECT_TRUE(metrics["spaces"]["app"].empty());
}

// *J asks for receivers and objects by id, and for neither MethodEntry nor sites.
TEST(Metrics, ComeFromASpecInTheStyleOfStarJ) {
  const std::string spec = WriteScratchFile("starj.sj", R"(
      default { recorded: yes; env_id: yes; }
      event MethodEntry2 { method_id: yes; obj_id: yes; }
      event MethodExit { method_id: yes; }
      event ObjectAlloc { size: yes; class_id: yes; obj_id: yes; }
      event InstructionStart { method_id: yes; offset: yes; })");
  ExpectValues(MetricsOf(Trace("MetricData", "spec=" + spec))["spaces"]["app"],
               {{"base.instructions.value", 1130},
                {"base.methods.value", 1},
                {"base.objects.value", 3},
                {"base.bytes.value", 864},
                {"concurrency.lockDensity.value", 0}});
}

}  // namespace
}  // namespace startrail
