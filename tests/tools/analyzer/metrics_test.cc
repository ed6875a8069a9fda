#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"

namespace startrail {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr uint16_t kPackagePrivate = 0;
constexpr uint16_t kPublicAbstract = 0x401;

TEST(Metrics, BelongToTheMethodThatPerforms) {
  Sample trace;
  trace.Flow(kMain, trace.RunOfMain({trace.circle, trace.square}));
  EXPECT_EQ(trace.Metric("base.instructions"), "25");
  EXPECT_EQ(trace.Metric("base.instructions", Space::kApp), "19");
  EXPECT_EQ(trace.Metric("base.bytes", Space::kApp), "64");
  EXPECT_EQ(trace.Metric("base.bytes", Space::kLib), "0");
  EXPECT_EQ(trace.Metric("data.floatDensity"), "80");
  EXPECT_EQ(trace.Metric("concurrency.lockDensity"), "80");
  EXPECT_EQ(trace.Metric("concurrency.lockDensity", Space::kApp), "0");
  EXPECT_EQ(trace.Metric("memory.averageObjectSize", Space::kLib), "null");
}

TEST(Metrics, PlaceARecordWithoutASiteByTheStack) {
  Sample trace("event InstructionStart {} event ObjectAlloc { size: yes; }");
  trace.Emit(kMain, RecordId::kObjectAlloc, {0, trace.circle, 8});
  trace.Flow(kMain, {trace.app.enter});
  trace.Emit(kMain, RecordId::kObjectAlloc, {0, trace.circle, 24});
  EXPECT_EQ(trace.Metric("base.bytes", Space::kLib), "8");
  EXPECT_EQ(trace.Metric("base.bytes", Space::kApp), "24");
}

TEST(Metrics, PutEachObjectSizeInItsBin) {
  Sample trace;
  // 392 bytes twice, then 400 and 16.
  for (const uint32_t length : {185, 188, 189, 0}) {
    trace.Flow(kMain, {trace.app.allocate, OperandWord(trace.chars), kOperandBit | length});
  }
  const std::string bins = trace.Metric("memory.objectSize");
  EXPECT_THAT(
      bins,
      StartsWith(R"([{"from": 0, "to": 8, "share": 0}, {"from": 9, "to": 16, "share": 0.25})"));
  EXPECT_THAT(bins,
              HasSubstr(R"("to": 392, "share": 0.5}, {"from": 393, "to": null, "share": 0.25}])"));
}

TEST(Metrics, KeepAReceiverCacheForEachThread) {
  Sample trace;
  for (int round = 0; round < 4; ++round) {
    trace.Flow(kMain, trace.RunOfMain({trace.circle}));
    trace.Flow(kWorker, trace.RunOfMain({round < 3 ? trace.square : trace.circle}));
  }
  // The first call of each thread, and the worker's last.
  EXPECT_EQ(trace.Metric("polymorphism.receiverCacheMissRate"), "0.375");
}

TEST(Metrics, LeaveNullReceiversOutOfArities) {
  Sample trace;
  trace.Flow(kMain, trace.RunOfMain({trace.circle, ClassId::kNone, trace.circle}));
  EXPECT_EQ(trace.Metric("polymorphism.calls"), "3");
  EXPECT_EQ(trace.Metric("polymorphism.receiverPolyDensity"), "0");
  EXPECT_EQ(trace.Metric("polymorphism.receiverCacheMissRate"), "0.5");
}

// Whether a call of `owner`.m reaches different methods for the last two classes.
bool TargetsDiffer(const char* owner, const std::vector<ClassSketch>& classes) {
  Sample trace;
  std::vector<ClassId> ids;
  ids.reserve(classes.size());
  for (const ClassSketch& sketch : classes) ids.push_back(trace.AddClass(sketch).class_id);
  trace.app = trace.AddApp("Caller", 1, {owner, "m", "()V"});
  trace.Flow(kMain, trace.RunOfMain({ids.end()[-2], ids.back()}));
  EXPECT_EQ(trace.Metric("polymorphism.receiverPolyDensity"), "1");
  return trace.Metric("polymorphism.targetPolyDensity") == "1";
}

TEST(Targets, FollowInheritance) {
  EXPECT_FALSE(TargetsDiffer("A", {{"A", {{"m"}}}, {"B", {{"other"}}, "A"}}));
  EXPECT_TRUE(TargetsDiffer("A", {{"A", {{"m"}}}, {"B", {{"m"}}, "A"}}));
  EXPECT_FALSE(TargetsDiffer("A", {{"A", {{"m", kAccPrivate}}}, {"B", {{"m"}}, "A"}}));
}

TEST(Targets, OverridePackagePrivateMethodsOnlyFromTheirPackage) {
  const ClassSketch base{"p.A", {{"m", kPackagePrivate}}};
  EXPECT_FALSE(TargetsDiffer("p/A", {base, {"q.B", {{"m"}}, "p.A"}}));
  EXPECT_TRUE(TargetsDiffer("p/A", {base, {"p.B", {{"m"}}, "p.A"}}));
  EXPECT_TRUE(TargetsDiffer("p/A", {base, {"p.B", {{"m"}}, "p.A"}, {"q.C", {{"m"}}, "p.B"}}));
}

TEST(Targets, PickTheMostSpecificDefaultMethod) {
  const ClassSketch general{"I", {{"m"}}};
  const ClassSketch specific{"J", {{"m"}}, "", {"I"}};
  EXPECT_TRUE(
      TargetsDiffer("I", {general, specific, {"A", {}, "", {"I"}}, {"B", {}, "", {"I", "J"}}}));
  EXPECT_FALSE(
      TargetsDiffer("I", {general, specific, {"A", {}, "", {"J"}}, {"B", {}, "", {"I", "J"}}}));
}

TEST(Targets, OfLambdasAreTheirOwnUnlessTheMethodHasABody) {
  const ClassSketch first{.name = "L1", .hidden = true};
  const ClassSketch second{.name = "L2", .hidden = true};
  EXPECT_TRUE(TargetsDiffer("I", {{"I", {{"m", kPublicAbstract}}}, first, second}));
  EXPECT_FALSE(TargetsDiffer("I", {{"I", {{"m"}}}, first, second}));
}

TEST(Metrics, AreUnavailableWithoutTheirEvents) {
  Sample trace("use bytecode;");
  EXPECT_EQ(trace.Metric("concurrency.contendedLockDensity"),
            "needs event MonitorContendedEnter { recorded: yes; }");
  EXPECT_EQ(trace.Metric("polymorphism.receiverArityCalls"),
            "needs event InstructionStart { recorded: yes; receiver_class: yes; }");
  EXPECT_EQ(trace.Metric("base.instructions"), "0");
}

TEST(Metrics, TakeCountedTotalsForTheWholeProgramOnly) {
  const std::string spec =
      "event InstructionStart { counted: yes; } event ObjectAlloc { counted: yes; }";
  Sample trace(spec);
  trace.footer().counted = {{"InstructionStart", 8'000'000'000}, {"ObjectAlloc", 2'000'000}};
  EXPECT_EQ(trace.Metric("base.instructions"), "8000000000");
  EXPECT_EQ(trace.Metric("memory.objectAllocationDensity"), "0.25");
  EXPECT_EQ(trace.Metric("base.instructions", Space::kApp),
            "in app and lib, needs event InstructionStart { recorded: yes; counted: no; }");
  EXPECT_THAT(trace.Metric("size.run"), StartsWith("needs"));

  Sample cut(spec);
  cut.Cut();
  EXPECT_THAT(cut.Metric("base.instructions"), StartsWith("needs"));
  EXPECT_FALSE(cut.Report().complete);
}

TEST(Metrics, CountEntriesFromMethodEntry2Records) {
  Sample trace("event MethodEntry2 { method_id: yes; obj_id: yes; }");
  trace.Emit(kMain, RecordId::kMethodEntry2, {trace.app.method, 7});
  EXPECT_EQ(trace.Metric("base.methods", Space::kApp), "1");
}

TEST(Metrics, CoverOnlyCodeWhoseLoadingIsInTheTrace) {
  Sample trace;
  trace.Emit(kMain, RecordId::kClassLoad, {0, trace.shape});
  trace.Flow(kMain, {trace.app.enter, trace.app.call, OperandWord(trace.circle), trace.draw_start});
  EXPECT_EQ(trace.Metric("size.run"), "5");
  EXPECT_EQ(trace.Metric("size.load"), "3");
  EXPECT_EQ(trace.Metric("size.deadCode"), "2");
}

TEST(MetricNames, HaveSeveralSpellings) {
  const Metric* run = &Metrics().at("size.run.value");
  EXPECT_EQ(FindMetric("size.run").metric, run);
  EXPECT_EQ(FindMetric("size.run.value").space, std::nullopt);
  EXPECT_EQ(FindMetric("size.appRun.value").metric, run);
  EXPECT_EQ(FindMetric("size.appRun.value").space, Space::kApp);
  EXPECT_EQ(FindMetric("size.libHot.percentile").metric, &Metrics().at("size.hot.percentile"));
  for (const char* wrong : {"", ".", "size.", "size.app", "size.apprun.value", "size.run.bin"}) {
    EXPECT_EQ(FindMetric(wrong).metric, nullptr) << wrong;
  }
}

Weights WeightsOf(std::initializer_list<uint64_t> items) {
  Weights weights;
  for (const uint64_t weight : items) weights.Add(weight);
  return weights;
}

TEST(HotSets, ReachNinetyPercentExactly) {
  EXPECT_EQ(WeightsOf({10, 90}).HotSetSize(), 1);
  EXPECT_EQ(WeightsOf({11, 90}).HotSetSize(), 2);
  EXPECT_EQ(WeightsOf({}).HotSetSize(), 0);
  EXPECT_EQ(HotPercentile(WeightsOf({0, 1, 9})), 0.5);
  EXPECT_EQ(HotPercentile(WeightsOf({0})), std::nullopt);
}

}  // namespace
}  // namespace startrail
