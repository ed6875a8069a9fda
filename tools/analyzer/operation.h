// An operation is one analysis of a trace. It says what it needs, sees each thread through a
// shard of its own, and reports when the trace ends. docs/metrics.md has an example.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "proto/flow_decoder.h"
#include "proto/trace.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/needs.h"
#include "tools/analyzer/profile.h"
#include "tools/analyzer/program.h"

namespace startrail {

struct Needs {
  std::vector<Need> events = {};  // a trace that lacks one is refused
  bool profile = false;           // Finish gets the counts, at no virtual call per word
  bool flow = false;              // shards hear of the flow, and not only of records
};

// Lasts until Finish returns.
struct TraceView {
  const TraceHeader& header;
  const Program& program;
  const ReadSummary& summary;
};

// Hears what one thread did, in order. Thread kNone has the global records.
class Shard {
 public:
  virtual ~Shard() = default;

  // Entities and tables are in the Program by now.
  virtual void OnRecord(const Record& /*record*/) {}

  // A frame is on the stack during its OnEnter and its OnExit. One that was entered before the
  // recording began has no OnEnter.
  virtual void OnEnter(MethodId /*method*/) {}
  virtual void OnExit(MethodId /*method*/, bool /*by_exception*/) {}
  // The path ran, but for its first `skip` instructions. Program::Expand spells it out.
  virtual void OnPath(Token /*token*/, uint32_t /*skip*/) {}
  // A receiver or an allocation, as the path's Operands say.
  virtual void OnOperand(Token /*token*/, ClassId /*class_id*/, uint32_t /*length*/) {}
  virtual void OnThrow(Token /*token*/, bool /*caught*/) {}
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

  std::map<std::string, uint64_t> window;  // when it reached each state; empty without a window

  bool complete() const { return problems.empty(); }
};

class Operation {
 public:
  virtual ~Operation() = default;

  virtual Needs needs() const = 0;
  virtual void Start(const TraceView& /*trace*/) {}
  // May give null. The decoder holds the thread's call stack, and outlives the shard.
  virtual std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) {
    return nullptr;
  }
  // False once the operation has seen enough. Replay ends when all have.
  virtual bool AfterChunk(const Chunk& /*chunk*/) { return true; }
  // The profile is empty unless some operation needs it.
  virtual void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) = 0;
};

}  // namespace startrail
