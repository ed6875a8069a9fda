// Prints the records that pass a filter, one on each line.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tools/analyzer/event_operation.h"
#include "tools/analyzer/operations/record_format.h"
#include "tools/analyzer/space.h"

namespace startrail {

// Lists of globs. A record has to match one glob of each list that has any.
struct PrintFilter {
  std::vector<std::string> events;
  std::vector<std::string> classes;
  std::vector<std::string> methods;  // name, a.b.C.name or a.b.C.name(I)V
  std::vector<std::string> threads;  // name or id
  Space space = Space::kWhole;
  SpaceRule rule;
  bool with_entities = false;  // and tables, though `events` does not name them
  uint64_t limit = UINT64_MAX;

  // Fails if one of `events` matches nothing that the trace records.
  absl::Status Check(const Schema& schema) const;
};

class Printer : public EventOperation {
 public:
  Printer(PrintFilter filter, RecordFormat format, std::ostream& out)
      : filter_(std::move(filter)), format_(format), out_(out) {}

  void Start(const TraceView& trace) override;
  bool AfterChunk(const Chunk& chunk) override;
  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {}

 private:
  void OnEvent(ThreadId thread, MethodId method, const Record& record) override;
  bool WantsInstructions(ThreadId thread, MethodId method) override;

  bool Full() const { return printed_ >= filter_.limit || !out_; }
  bool PassesType(const RecordType& type) const;
  bool PassesThread(ThreadId thread);
  bool PassesCode(MethodId method, const Record& record);
  bool PassesClass(ClassId id) const;
  bool PassesMethodName(MethodId id) const;
  bool PassesMethod(MethodId id);

  PrintFilter filter_;
  RecordFormat format_;
  std::ostream& out_;
  uint64_t printed_ = 0;
  std::string line_;
  bool wants_instructions_ = false;
  std::unordered_map<uint32_t, bool> passing_types_;
  std::unordered_map<MethodId, bool> passing_methods_;
  std::unordered_map<ThreadId, bool> passing_threads_;  // until the next entity, which may rename
};

}  // namespace startrail
