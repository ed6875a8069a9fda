// Picks records by event, class, method and space.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "tools/analyzer/model/space.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// Lists of globs. A record has to match one glob of each list that has any.
struct PrintFilter {
  std::vector<std::string> events = {};
  std::vector<std::string> classes = {};
  std::vector<std::string> methods = {};  // name, a.b.C.name or a.b.C.name(I)V
  Space space = Space::kWhole;
  SpaceRule rule = {};
  bool with_entities = false;  // and tables, though `events` does not name them
  uint64_t limit = UINT64_MAX;

  // Whether an event that it lets through can come from the flow.
  bool NeedsFlow() const;
  // Fails if one of `events` matches nothing that the trace records.
  absl::Status Check(const Schema& schema) const;
  // Once the whole trace has been read: fails if any other glob, or the space, matches nothing in
  // it.
  absl::Status Check(const Program& program) const;
};

// Applies a filter, but for its limit, to one trace, and remembers its answers.
class RecordSelector {
 public:
  RecordSelector(PrintFilter filter, const TraceView& trace);

  // `method` is as EventOperation gives it.
  bool Passes(ThreadId thread, MethodId method, const Record& record);
  bool PassesInstructions(MethodId method) { return wants_instructions_ && PassesMethod(method); }
  bool PassesMethod(MethodId id);
  void ForgetAnswers() { passing_methods_.clear(); }

 private:
  bool PassesType(const RecordType& type) const;
  bool PassesCode(MethodId method, const Record& record);
  bool PassesClass(ClassId id) const;
  bool PassesMethodName(MethodId id) const;

  PrintFilter filter_;
  const Program& program_;
  const ChosenThreads* part_;
  bool wants_instructions_ = false;
  std::unordered_map<uint32_t, bool> passing_types_;
  std::unordered_map<MethodId, bool> passing_methods_;
};

}  // namespace startrail
