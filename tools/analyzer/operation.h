// An operation is one analysis of a trace. It says what it needs, sees each thread through a
// shard of its own, and reports when the trace ends. docs/metrics.md has an example.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/container/trace.h"
#include "proto/flow_decoder.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/model/needs.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/retired_code.h"
#include "tools/analyzer/model/run_part.h"
#include "tools/analyzer/model/space.h"

namespace startrail {

class FlowWalker;
class Operation;
struct Stretch;

// One bit for each call that a Shard can get about the flow.
enum FlowCall : uint8_t {
  kFlowEnter = 1,
  kFlowExit = 2,
  kFlowPath = 4,
  kFlowOperand = 8,
  kFlowThrow = 16,
  kEveryFlowCall = 31,
  kUsualFlowCalls = kEveryFlowCall & ~kFlowThrow,
  kFlowStretch = 32,  // TakeStretch comes first, and may make the usual calls needless
};

struct Needs {
  std::vector<Need> events = {};  // a trace that lacks one is refused
  bool profile = false;           // Finish gets the counts, at no virtual call per word
  bool flow = false;              // shards hear of the flow, and not only of records

  // These two narrow what shards hear. Without a list, they get records of every type.
  uint8_t flow_calls = kEveryFlowCall;
  std::optional<std::vector<std::string_view>> records = std::nullopt;
  // The record types that Observe gets.
  std::vector<std::string_view> observed = {};
  // They run too, and get each call before this one.
  std::vector<Operation*> operations = {};
  // Shards of different threads may run at once, so they share nothing that changes until Close.
  // All else is still called from one thread, in the order of the trace.
  bool parallel = false;
  // Divides Profile::threads. The first operation that has one decides.
  const SpaceRule* spaces = nullptr;
  // It runs without these, but gives less. `startrail spec --for` includes them.
  std::vector<Need> optional_events = {};
  // The program is to answer for the classes that it has forgotten too, from a temporary file.
  bool recall = false;
};

inline const std::vector<std::string_view> kNoRecords;

// Lasts until Finish returns.
struct TraceView {
  const TraceHeader& header;
  const Program& program;
  const ReadSummary& summary;
  // Null unless operations hear only of a part of the run. Even then they get all records but
  // events, the events of no thread, and the object graph.
  const ChosenThreads* part = nullptr;
  const RunPart* calls = nullptr;  // the same part, for the object graph, which comes whole
};

// Hears what one thread did, in order. Thread kNone has the global records.
class Shard {
 public:
  virtual ~Shard() = default;

  // Entities and tables are in the Program by now.
  virtual void OnRecord(const Record& /*record*/) {}

  // A frame is on the stack during its OnEnter and its OnExit.
  virtual void OnEnter(MethodId /*method*/) {}
  // Stands for the OnEnter of a frame that was entered before the recording began. It comes when
  // the thread first does something, or else with `idle` just before OnAbandon or Close.
  virtual void OnInherit(MethodId /*method*/, bool /*idle*/) {}
  // Flow was lost, so all frames but so many at the bottom are gone, and have no OnExit.
  virtual void OnAbandon(size_t /*frames_left*/) {}
  virtual void OnExit(MethodId /*method*/, bool /*by_exception*/) {}
  // The path ran, but for its first `skip` instructions. Program::Expand spells it out.
  virtual void OnPath(Token /*token*/, uint32_t /*skip*/) {}
  // A receiver or an allocation, as the path's Operands say. One of the next five follows.
  virtual void OnOperand(Token /*token*/, ClassId /*class_id*/, uint32_t /*length*/) {}
  virtual void OnCallReceiver(Token /*token*/, ClassId /*class_id*/) {}  // kNone for null
  virtual void OnEntryReceiver(Token /*token*/, ClassId /*class_id*/) {}
  virtual void OnAllocation(Token /*token*/, ClassId /*class_id*/, uint32_t /*length*/) {}
  virtual void OnOutcome(Token /*token*/, bool /*taken*/) {}
  virtual void OnSwitchKey(Token /*token*/, int32_t /*key*/) {}
  virtual void OnThrow(Token /*token*/, bool /*caught*/) {}
  // Offers many steps at once, before the stack moves over them. False asks for the calls above
  // instead. proto/flow/flow_walker.h says how to make use of segments that keep coming.
  virtual bool TakeStretch(const Stretch& /*stretch*/) { return false; }
  // The only shard that hears the flow may call FlowWalker::TakeSegments here, between stretches.
  virtual void TakeSegments(FlowWalker& /*walker*/, size_t& /*count*/, FlowDecoder& /*decoder*/) {}
  // The stack is about to be replaced by that of a checkpoint, or by none (null) after a gap.
  virtual void OnRestart(const FlowDecoder::State* /*checkpoint*/) {}

  // The thread or the trace has ended. This is the place to merge results into the operation.
  virtual void Close() {}
};

// What keeps a result from covering the whole run. Texts are unescaped.
struct Coverage {
  std::vector<std::string> problems;     // the trace is cut, damaged or makes no sense
  std::map<std::string, uint64_t> lost;  // Lost notes, by reason
  uint64_t untraced_in_application = 0;  // Untraced records that name an application class

  // When it last reached each state; empty without a window.
  std::map<std::string, uint64_t> window;
  uint64_t window_openings = 0;
  bool window_has_only_calls = false;  // it has the rule `each`

  bool read_to_end = false;  // not if the operations had enough before

  // How much of what the spec asked for the run had. With kPart, an include, a window's edge or a
  // dump method matched nothing; with kNothing, the scope is empty or the window never opened.
  enum class Selection : uint8_t { kAll, kPart, kNothing };
  Selection selection = Selection::kAll;
  std::vector<std::string> unmatched;  // a sentence for each such pattern, and for such excludes

  absl::Status part;  // fails if a glob of ReplayOptions::part matched nothing

  bool complete() const { return problems.empty(); }
};

// A stretch of the trace, as a Trigger cut it.
struct Interval {
  uint64_t number = 0;  // from 1
  std::string_view unit;
  uint64_t start = 0;  // these two are in that unit, since the trace began
  uint64_t end = 0;
};

class Operation {
 public:
  virtual ~Operation() = default;

  virtual Needs needs() const { return {}; }
  virtual void Start(const TraceView& /*trace*/) {}
  // May give null. The decoder holds the thread's call stack, and outlives the shard.
  virtual std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) {
    return nullptr;
  }
  // A record of an observed type. Unlike a shard, this sees all threads and no call stack.
  virtual void Observe(ThreadId /*thread*/, const Record& /*record*/) {}
  // False once the operation has seen enough. Replay ends when all have.
  virtual bool AfterChunk(const Chunk& /*chunk*/) { return true; }
  // A transformer adds what it has found since the last call. This comes before any OnInterval
  // or Finish, and `last` says that the trace has ended.
  virtual void Contribute(Profile& /*profile*/, bool /*last*/) {}
  // Only with a Trigger among the operations. The profile is that of the interval alone.
  virtual void OnInterval(const TraceView& /*trace*/, const Profile& /*profile*/,
                          const Interval& /*interval*/) {}
  // Asked after Start. If all operations say yes, the replay forgets the classes that the JVM has
  // unloaded. They first go to OnRetire with their counts, which Finish then lacks.
  virtual bool TakesRetired() const { return false; }
  virtual void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) {}
  // Comes next. The program keeps the names and files of the classes that this adds.
  virtual void AddWantedClasses(const Program& /*program*/,
                                absl::flat_hash_set<ClassId>& /*wanted*/) const {}
  // The profile is empty unless some operation needs it.
  virtual void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                      const Coverage& /*coverage*/) {}
};

// Works for the operations that use it, and so prints nothing and keeps no replay going.
class Transformer : public Operation {
 public:
  bool AfterChunk(const Chunk& /*chunk*/) final { return false; }
  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) final {}
};

}  // namespace startrail
