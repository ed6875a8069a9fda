// An id stays with its object, though probes find ids by address and weak references are reused.
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/events/records.h"

namespace startrail {
namespace {

constexpr int kRounds = 12;
constexpr int kSteps = 1000;

std::vector<Argv> MovingCollectors() {
  return {{"-XX:+UseG1GC"},
          {"-XX:+UseG1GC", "-XX:-UseCompressedOops", "-Xbatch"},
          {"-XX:+UseSerialGC", "-Xbatch"},
          {"-XX:+UseParallelGC", "-Xcheck:jni"}};
}

TracedRun TraceMovingObjects(const std::string& events, const Argv& flags) {
  const std::string spec =
      WriteScratchFile("own.sj", events + " scope { include class MovingObjects*; }");
  TracedRun run = TraceJava("MovingObjects", "spec=" + spec, flags);
  EXPECT_EQ(run.out, "12000\n");
  return run;
}

TEST(MovingObjects, EachLockKeepsOneId) {
  for (const Argv& flags : MovingCollectors()) {
    SCOPED_TRACE(testing::PrintToString(flags));
    const TracedRun run = TraceMovingObjects("use locks;", flags);
    const std::vector<Fields> enters = Records(run.trace, "MonitorEnter");
    const std::vector<Fields> exits = Records(run.trace, "MonitorExit");
    ASSERT_EQ(enters.size(), 2 * kRounds * kSteps);
    ASSERT_EQ(exits.size(), enters.size());
    std::set<std::string> ids = {enters[1].at("object")};
    uint64_t time = std::stoull(Records(run.trace, "JVMInitDone").at(0).at("time"));
    for (size_t i = 0; i < enters.size(); i += 2) {
      const std::string& fresh = enters[i - i % (size_t{2} * kSteps)].at("object");
      const std::string& shared = enters[1].at("object");
      ids.insert(fresh);
      for (const auto& [record, id] : {std::pair(&enters[i], &fresh),
                                       {&enters[i + 1], &shared},
                                       {&exits[i], &shared},
                                       {&exits[i + 1], &fresh}}) {
        ASSERT_EQ(record->at("object"), *id) << i;
        ASSERT_LE(std::exchange(time, std::stoull(record->at("time"))),
                  std::stoull(record->at("time")));
      }
    }
    EXPECT_EQ(ids.size(), kRounds + 1);
    EXPECT_LE(time, std::stoull(Records(run.trace, "JVMShutDown").at(0).at("time")));
  }
}

TEST(MovingObjects, OnlyTheDroppedAreFreedAndEachOnce) {
  for (const Argv& flags : MovingCollectors()) {
    const TracedRun run = TraceMovingObjects("use lifetimes;", flags);
    std::map<std::string, int> frees;
    for (const Fields& freed : Records(run.trace, "ObjectFree")) ++frees[freed.at("obj_id")];
    std::map<std::pair<std::string, int>, int> objects;  // by class and number of frees
    for (const Fields& made : Records(run.trace, "ObjectAlloc")) {
      const std::string& type = made.at("class_id");
      ++objects[{type.substr(type.find(':') + 1), frees[made.at("obj_id")]}];
    }
    EXPECT_EQ((objects[{"MovingObjects$Dropped", 1}]), kRounds * kSteps) << flags[0];
    EXPECT_EQ((objects[{"MovingObjects$Kept", 0}]), kRounds * kSteps) << flags[0];
  }
}

}  // namespace
}  // namespace startrail
