// The part of a run that --thread, --under and --at choose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "proto/flow/call_gate.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

// One call, as the Nth of the methods that match a glob.
struct ChosenCall {
  // Where to count from, if not on all threads from the start. No other flow is then decoded.
  struct Start {
    ThreadId thread = ThreadId::kNone;
    uint64_t chunk = 0;
    FlowDecoder::State state;
    // The object graph has its own entries. There it is this method's call with that number on the
    // thread, which is 0 if the trace has no graph.
    MethodId method = MethodId::kNone;
    uint64_t calls_of_method = 0;
  };

  std::string methods;
  uint64_t number = 1;
  std::optional<Start> start = {};
};

// Lists of globs. An empty one leaves out nothing.
struct RunPart {
  bool whole() const { return threads.empty() && !follows_calls(); }
  bool follows_calls() const { return !under.empty() || !at.empty(); }
  // Fails if a glob matches nothing in the whole trace.
  absl::Status Check(const Program& program) const;

  std::vector<std::string> threads = {};  // any name that a thread ever has, or its id
  std::vector<std::string> under = {};    // methods, as for MatchesMethod
  std::string at = {};  // a PLACE, which tools/walk/chosen_call.h turns into the next
  std::optional<ChosenCall> call = {};
};

// Whether a glob matches the method as name, a.b.C.name or a.b.C.name(I)V.
bool MatchesMethod(const std::vector<std::string>& globs, const Program& program, MethodId id);
// Null if there are no globs.
CallGate::MethodTest MethodsMatching(std::vector<std::string> globs, const Program& program);
// Fails with each of the globs that matches no method. `option` is as the user wrote it.
absl::Status CheckMethods(const char* option, const std::vector<std::string>& globs,
                          const Program& program);

// Whether a glob matches its id or any name that it has had; true if there are no globs.
bool MatchesThread(const std::vector<std::string>& globs, ThreadId id, const ThreadInfo& info);

// Tells which threads are in a part.
class ChosenThreads {
 public:
  // Reads the whole trace once, as a thread may get its name late. A stream cannot be read ahead,
  // so its threads are in the part only from the time that they are known to have such a name.
  ChosenThreads(std::vector<std::string> globs, const TraceReader& reader);

  // Takes note of a thread's latest name.
  void Learn(ThreadId id, const ThreadInfo& info);
  bool Has(ThreadId id) const { return globs_.empty() || ids_.contains(id); }

 private:
  std::vector<std::string> globs_;
  absl::flat_hash_set<ThreadId> ids_;
};

}  // namespace startrail
