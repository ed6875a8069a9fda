// The part of a run that --thread and --under choose.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

// Lists of globs. An empty one leaves out nothing.
struct RunPart {
  bool whole() const { return threads.empty() && under.empty(); }
  // Fails if a glob matches nothing in the whole trace.
  absl::Status Check(const Program& program) const;

  std::vector<std::string> threads = {};  // any name that a thread ever has, or its id
  std::vector<std::string> under = {};    // methods, as for MatchesMethod
};

// Whether a glob matches the method as name, a.b.C.name or a.b.C.name(I)V.
bool MatchesMethod(const std::vector<std::string>& globs, const Program& program, MethodId id);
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
