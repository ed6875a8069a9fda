// Collects the classes that a trace retires, and takes them out of the profile and the program, so
// that memory follows the classes that the JVM has loaded. docs/design/long-runs.md has the rules.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/retired_code.h"

namespace startrail {

// Adds the methods that a thread in that state may still go on in.
void AddMethodsOf(const FlowDecoder::State& state, const FlowTables& tables,
                  absl::flat_hash_set<MethodId>& methods);

class RetiredClasses {
 public:
  // It waits for so many bytes of class files, and for a quarter of all.
  RetiredClasses(Program& program, uint64_t least_bytes)
      : program_(program), least_bytes_(least_bytes) {}

  // For each table, with the time of its chunk.
  void Learn(const Record& record, uint64_t time);
  bool due() const;

  // Moves their rows out of `profile`. It leaves out the classes of the methods that have frames,
  // and those that the open interval names.
  RetiredCode Take(Profile& profile, const absl::flat_hash_set<MethodId>& with_frames,
                   const Profile& interval);
  // Call it next. The program keeps the classes that are `wanted`, and all that those inherit from.
  void Forget(const RetiredCode& taken, absl::flat_hash_set<ClassId> wanted);
  // In place of those two, for a reader that has no profile and can recall what it needs.
  RetiredCode ForgetAtOnce(const absl::flat_hash_set<MethodId>& with_frames);

 private:
  Program& program_;
  const uint64_t least_bytes_;
  absl::flat_hash_map<ClassId, uint64_t> sizes_;  // of the class files that are not retired
  absl::flat_hash_map<ClassId, uint64_t> times_;  // of the retired that the program still has
  uint64_t staying_ = 0;                          // how many of those are wanted
  uint64_t latest_time_ = 0;
  uint64_t living_bytes_ = 0;
  uint64_t retired_bytes_ = 0;  // these two are since the last Take
  uint64_t table_bytes_ = 0;
};

// The names and class files of a trace, for a reader that follows no flow.
class ClassesWithoutFlow {
 public:
  // As for ClassArchive.
  explicit ClassesWithoutFlow(bool recalls);
  ClassesWithoutFlow(const ClassesWithoutFlow&) = delete;
  ClassesWithoutFlow& operator=(const ClassesWithoutFlow&) = delete;

  // Takes any record.
  void Apply(const Record& record);
  const Program& program() const { return program_; }

 private:
  Program program_;
  RetiredClasses retired_;
};

}  // namespace startrail
