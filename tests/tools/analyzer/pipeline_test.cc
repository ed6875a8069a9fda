#include "tools/analyzer/pipeline.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyzer/operations/metric_formats.h"

namespace startrail {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

bool IsOn(const Pipeline& pipeline, const std::string& name) { return pipeline.Find(name)->on; }

TEST(Pipeline, LetsTheNarrowerGlobWin) {
  Pipeline pipeline;
  ASSERT_TRUE(
      pipeline.Switch({"Size.*", "triggers.*"}, {"size.hot*", "metrics", "triggers.g?"}).ok());
  EXPECT_TRUE(IsOn(pipeline, "metrics.size.run.value"));
  EXPECT_FALSE(IsOn(pipeline, "metrics.size.hotMethods.value"));
  EXPECT_FALSE(IsOn(pipeline, "metrics.base.bytes.value"));
  EXPECT_TRUE(IsOn(pipeline, "triggers.calls"));
  EXPECT_FALSE(IsOn(pipeline, "triggers.gc"));
}

TEST(Pipeline, FollowsWhatOperationsUse) {
  EXPECT_TRUE(IsOn(Pipeline(), "transformers.threads"));
  Pipeline without_users;
  ASSERT_TRUE(without_users.Switch({}, {"threads"}).ok());
  EXPECT_FALSE(IsOn(without_users, "transformers.threads"));

  Pipeline without_it;
  ASSERT_TRUE(without_it.Switch({}, {"transformers.threads"}).ok());
  EXPECT_FALSE(IsOn(without_it, "metrics.threads.started.value"));
  EXPECT_TRUE(IsOn(without_it, "metrics.threads.share.bin"));
  EXPECT_EQ(Pipeline().Switch({"threads.started"}, {"transformers"}).message(),
            "metrics.threads.started.value needs transformers.threads, which is off");
}

// Writes its name in a log whenever it is called.
class Logger : public Operation {
 public:
  Logger(char name, Needs needs, std::string& log) : needs_(std::move(needs)), shard_(name, log) {}

  Needs needs() const override { return needs_; }
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& /*decoder*/) override {
    return thread == ThreadId::kNone ? nullptr : std::make_unique<LogShard>(shard_);
  }
  void Observe(ThreadId /*thread*/, const Record& /*record*/) override { shard_.Log("observe"); }
  void Finish(const TraceView&, const Profile&, const Coverage&) override { shard_.Log("finish"); }

 private:
  struct LogShard : Shard {
    LogShard(char name, std::string& log) : name(name), log(log) {}
    void Log(const std::string& call) { log += name + (":" + call + " "); }
    void OnRecord(const Record& record) override { Log(record.type->name); }
    void OnEnter(MethodId /*method*/) override { Log("enter"); }
    void OnExit(MethodId /*method*/, bool /*by_exception*/) override { Log("exit"); }

    char name;
    std::string& log;
  };

  Needs needs_;
  LogShard shard_;
};

TEST(Dispatch, GivesEachOperationItsEventsOnceAndInOrder) {
  Sample trace;
  trace.Flow(Sample::kMain, {trace.draw});
  trace.Emit(Sample::kMain, RecordId::kGcStart, {0});
  trace.Emit(Sample::kMain, RecordId::kGcFinish, {0});
  std::string log;
  Logger a(
      'a',
      {.flow = true, .flow_calls = kFlowExit, .records = std::vector<std::string_view>{"GCFinish"}},
      log);
  Logger b('b', {.flow = true, .operations = {&a}}, log);
  Logger c('c', {.records = kNoRecords, .observed = {"GCStart"}, .operations = {&b}}, log);
  ASSERT_TRUE(trace.Replay(std::array<Operation*, 2>{&c, &a}).ok());
  EXPECT_EQ(log,
            "b:enter a:exit b:exit c:observe b:GCStart a:GCFinish b:GCFinish "
            "a:finish b:finish c:finish ");
}

std::string Printed(Sample& trace, const std::vector<std::string>& on,
                    const std::vector<std::string>& settings) {
  Pipeline pipeline;
  EXPECT_TRUE(pipeline.Switch(on, {}).ok());
  for (const std::string& setting : settings) EXPECT_TRUE(pipeline.Set(setting).ok()) << setting;
  std::ostringstream out;
  Assembly assembly(pipeline, out);
  EXPECT_TRUE(trace.Replay(assembly.Enabled()).ok());
  return out.str();
}

Json JsonEvery(Sample& trace, const std::string& trigger, const std::string& period) {
  return Json::parse(Printed(trace, {"triggers." + trigger},
                             {"printers.metrics.format=json", "triggers.every=" + period}));
}

// For each interval, its start, its end and the metric in `whole`.
std::string Series(const Json& report, const std::string& metric) {
  Json rows = Json::array();
  for (const Json& interval : report.at("intervals")) {
    rows.push_back({interval["start"], interval["end"], interval["spaces"]["whole"].at(metric)});
  }
  return rows.dump();
}

// Each receiver takes 11 bytecodes, in paths of 4, 3, 1 and 3, and allocates 32 bytes.
TEST(Triggers, CutAtTheFirstPathThatReachesEachMultiple) {
  Sample trace;
  trace.Flow(Sample::kMain, trace.RunOfMain({trace.circle, trace.circle, trace.square}));
  const Json report = JsonEvery(trace, "bytecodes", "11");
  EXPECT_EQ(Series(report, "base.instructions.value"),
            "[[0,11,11],[11,22,11],[22,33,11],[33,36,3]]");
  // The cache stays warm from one interval to the next.
  EXPECT_EQ(Series(report, "polymorphism.targetCacheMissRate.value"),
            "[[0,11,1],[11,22,0],[22,33,1],[33,36,null]]");
  EXPECT_EQ(Series(JsonEvery(trace, "bytecodes", "16"), "base.objects.value"),
            "[[0,18,1],[18,33,2],[33,36,0]]");
  EXPECT_EQ(Series(JsonEvery(trace, "calls", "3"), "base.methods.value"), "[[0,3,3],[3,4,1]]");
  EXPECT_EQ(Series(JsonEvery(trace, "bytes", "64"), "base.bytes.value"), "[[0,64,64],[64,96,32]]");

  const Json plain = Json::parse(Printed(trace, {}, {"printers.metrics.format=json"}));
  EXPECT_EQ(report["spaces"], plain["spaces"]);
  EXPECT_THAT(Printed(trace, {"triggers.calls"}, {"printers.metrics.format=csv", "*.every=3"}),
              HasSubstr("\n2,calls,3,4,lib,base.methods.value,,,1,,\n"));
  EXPECT_THAT(Printed(trace, {"triggers.calls"}, {"*.every=3"}),
              testing::ContainsRegex("\nInterval 2: 3 to 4 calls\n.*\nThe whole run\n"));
}

TEST(Triggers, PutAChunkInTheIntervalOfItsClockReading) {
  Sample trace;
  for (const uint64_t millis : {1, 9, 10, 47, 43}) {
    trace.writer().WriteChunk(Sample::kMain, millis * 1'000'000, std::array{trace.draw}, {});
  }
  EXPECT_EQ(Series(JsonEvery(trace, "ms", "10"), "base.methods.value"),
            "[[0,10,2],[10,20,1],[40,47,2]]");
}

TEST(Lifetimes, RunOnAClockOfBytesAllocated) {
  Sample trace("use metrics; use lifetimes;");
  const auto allocate = [&](uint64_t id, uint64_t size, MethodId method) {
    trace.Emit(Sample::kMain, RecordId::kObjectAlloc, {id, trace.chars, size, true, method});
  };
  const auto collect = [&](std::initializer_list<uint64_t> dead) {
    trace.Emit(ThreadId::kNone, RecordId::kGcStart, {0});
    trace.Emit(ThreadId::kNone, RecordId::kGcFinish, {0});
    for (const uint64_t id : dead) trace.Emit(ThreadId::kNone, RecordId::kObjectFree, {id});
  };
  allocate(1, 100, trace.app.method);
  allocate(2, 200, trace.app.method);
  allocate(3, 40, MethodId::kNone);
  collect({1});  // after 240 bytes
  allocate(4, 70'000, trace.app.method);
  collect({2, 4, 99});  // after 70,040 bytes, and none
  EXPECT_EQ(trace.Metric("objects.lifetime"), ToJson(Divide(240 + 70'040, 3)));
  EXPECT_EQ(Json::parse(trace.Metric("objects.lifetime.bin"))[1]["share"], 1.0 / 3);
  EXPECT_EQ(trace.Metric("objects.lifetime", Space::kLib), "null");
  EXPECT_EQ(trace.Metric("objects.survivalRate"), "0.5");
  EXPECT_EQ(trace.Metric("objects.survivalRate", Space::kLib), "1");
  EXPECT_EQ(trace.Metric("objects.liveSize", Space::kApp), "200");
  EXPECT_EQ(Series(JsonEvery(trace, "gc", "1"), "objects.liveSize.value"),
            "[[0,1,null],[1,2,240],[2,2,40]]");
}

TEST(Lifetimes, AreUnavailableWithoutTheirEvents) {
  Sample trace;
  EXPECT_THAT(Printed(trace, {}, {}),
              testing::ContainsRegex("unavailable, needs [^\n]*ObjectFree.*objects.liveSize"));
}

TEST(ThreadMetrics, GoByTheClockAndRankThreads) {
  Sample trace;
  const auto live = [&](uint64_t id, uint64_t start, uint64_t end) {
    trace.Emit(ThreadId{id}, RecordId::kThreadStart, {start, "", "", "", 0, id});
    trace.Flow(ThreadId{id}, std::vector<uint32_t>(id, trace.draw));
    trace.Emit(ThreadId{id}, RecordId::kThreadEnd, {end});
  };
  live(1, 10, 50);
  live(2, 20, 30);
  live(3, 25, 35);
  live(4, 40, 60);
  EXPECT_EQ(trace.Metric("threads.started"), "4");
  EXPECT_EQ(trace.Metric("threads.maxAlive"), "3");
  const Json report =
      Json::parse(Printed(trace, {}, {"printers.metrics.format=json", "threads.share.limit=3"}));
  EXPECT_EQ(report["spaces"]["lib"]["threads.share.bin"], Json::parse(R"([
      {"from": 1, "to": 1, "share": 0.4, "name": "?"}, {"from": 2, "to": 2, "share": 0.3, "name": "?"},
      {"from": 3, "to": 3, "share": 0.2, "name": "worker"}, {"from": 4, "to": null, "share": 0.1}])"));
}

}  // namespace
}  // namespace startrail
