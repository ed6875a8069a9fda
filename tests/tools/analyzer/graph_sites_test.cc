// A word means the method that had its site when it was logged, however late it is played.
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/trace_builder.h"
#include "tools/graph/graph_replay.h"

namespace startrail {
namespace {

using testing::ElementsAre;

class CallNames : public StoredGraph, public GraphVisitor {
 public:
  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    status = replay_.emplace(*this).Play(*this);
  }
  void Enter(uint32_t site, uint32_t /*receiver*/) { calls.push_back("+" + NameOf(site)); }
  void Exit(uint32_t site, uint32_t /*receiver*/, uint32_t /*exception*/) {
    calls.push_back("-" + NameOf(site));
  }

  std::vector<std::string> calls;
  absl::Status status;

 private:
  std::string NameOf(uint32_t site) const {
    return trace().program.ClassOf(replay_->sites().SiteOf(site).method).name;
  }

  std::optional<GraphReplay> replay_;
};

class GraphSitesTest : public testing::Test {
 protected:
  static constexpr uint32_t kSite = 100;
  static constexpr uint32_t kOtherSite = 200;

  static GraphWord Entry(uint32_t site) { return {0, GraphKey(site, GraphKind::kEnter)}; }
  static GraphWord Return(uint32_t site) { return {0, GraphKey(site, GraphKind::kExit)}; }
  static GraphWord Clock(uint32_t time) { return {time, GraphKey(0, GraphKind::kClock)}; }

  ClassId Load(const std::string& name, uint32_t site) {
    const SketchIds ids = trace_.AddClass({name, {{"run", kAccStatic, {Opcode::kReturn}}}});
    trace_.Emit(ThreadId::kNone, RecordId::kGraphSites, {ids.first_method, site, 1});
    return ids.class_id;
  }
  // Each block is a log of its own, and is collected at time 1.
  void Log(ThreadId thread, const std::vector<GraphWord>& words) {
    trace_.Emit(thread, RecordId::kObjectGraph, {++logs_, 1, 1, GraphPacker().Pack(words)});
    trace_.Emit(ThreadId::kNone, RecordId::kGraphCollected, {1});
  }
  void Tick() { Log(TraceBuilder::kWorker, {Clock(0), {1, GraphKey(1, GraphKind::kHold)}}); }
  void Run(std::vector<GraphWord> words) {
    words.insert(words.begin(), Clock(1));
    Log(TraceBuilder::kMain, words);
  }
  void Retire(ClassId id) {
    trace_.Emit(ThreadId::kNone, RecordId::kClassRetired, {id});
    trace_.Emit(ThreadId::kNone, RecordId::kGraphCollected, {1});
  }
  std::vector<std::string> Calls(absl::StatusCode expected = absl::StatusCode::kOk) {
    CallNames names;
    EXPECT_TRUE(trace_.Replay(names).ok());
    EXPECT_EQ(names.status.code(), expected) << names.status;
    return names.calls;
  }

 private:
  TraceBuilder trace_{TraceBuilder::HeaderFor("use graph;")};
  uint64_t logs_ = 0;
};

TEST_F(GraphSitesTest, ServeAnotherMethod) {
  Tick();
  for (const char* name : {"First", "Second", "Third"}) {
    const ClassId id = Load(name, kSite);
    Run({Entry(kSite), Return(kSite)});
    Retire(id);
  }
  EXPECT_THAT(Calls(), ElementsAre("+First", "-First", "+Second", "-Second", "+Third", "-Third"));
}

TEST_F(GraphSitesTest, StayWhileTheirWordsWaitForATick) {
  const ClassId old = Load("Old", kSite);
  Run({Entry(kSite), Return(kSite)});
  Retire(old);
  Tick();
  EXPECT_THAT(Calls(), ElementsAre("+Old", "-Old"));
}

TEST_F(GraphSitesTest, EndThatWaitWhenTheyServeAgain) {
  const ClassId old = Load("Old", kSite);
  Run({Entry(kSite), Return(kSite)});
  Retire(old);
  Load("New", kSite);
  Run({Entry(kSite), Return(kSite)});
  EXPECT_THAT(Calls(absl::StatusCode::kDataLoss), ElementsAre("+Old", "-Old", "+New", "-New"));
}

TEST_F(GraphSitesTest, StayWithAFrameThatEndedWithoutAWord) {
  Tick();
  Load("Main", kOtherSite);
  const ClassId old = Load("Old", kSite);
  Run({Entry(kOtherSite), Entry(kSite)});
  Retire(old);
  Run({Return(kOtherSite)});
  EXPECT_THAT(Calls(), ElementsAre("+Main", "+Old", "-Old", "-Main"));
}

TEST_F(GraphSitesTest, LeaveSuchAFrameWithoutANameWhenTheyServeAgain) {
  Tick();
  Load("Main", kOtherSite);
  const ClassId old = Load("Old", kSite);
  Run({Entry(kOtherSite), Entry(kSite)});
  Retire(old);
  Load("New", kSite);
  Run({Return(kOtherSite)});
  EXPECT_THAT(Calls(), ElementsAre("+Main", "+Old", "-?", "-Main"));
}

}  // namespace
}  // namespace startrail
