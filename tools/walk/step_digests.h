// Sums up what each thread's application code does as a series of hashes. Two runs can then be
// compared without holding either. docs/design/seeking.md explains how.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/model/program.h"
#include "tools/analyzer/model/run_part.h"
#include "tools/analyzer/model/space.h"

namespace startrail {

// What is compared, in a form that does not depend on a run's ids.
class StepRule {
 public:
  struct Options {
    SpaceRule spaces;
    bool by_instructions = true;  // otherwise by entries and exits
    bool with_values = false;
  };
  struct Method {
    uint64_t key = 0;
    bool is_own = false;
    bool loads = false;  // when it runs depends on what has run before
    bool initialises = false;
  };
  static constexpr uint32_t kEntry = 1 << 16;  // these stand in place of an offset
  static constexpr uint32_t kExit = 2 << 16;
  static constexpr uint32_t kExitByException = 3 << 16;

  StepRule(const Program& program, Options options)
      : program_(program), options_(std::move(options)) {}

  const Options& options() const { return options_; }
  static uint64_t KeyOf(const std::string& class_name, const MethodInfo& method);
  Method Describe(MethodId id);
  uint64_t StepOf(MethodId method, uint32_t offset);
  // 0 for a record that is not compared.
  uint64_t StepOf(const Record& record);
  void ForgetIds() { methods_.clear(); }

 private:
  const Program& program_;
  const Options options_;
  absl::flat_hash_map<MethodId, Method> methods_;
};

// The steps of a thread, or of a class's initialiser; or the values that a thread passes.
struct StepSeries {
  enum Kind : uint8_t { kThread, kInitialiser, kValues };
  // With the name of the thread or class, and its number among those of that name.
  using Key = std::tuple<Kind, std::string, uint64_t>;
  // Stands before every `block`th step.
  struct Mark {
    uint64_t hash = 0;          // of all earlier steps
    uint64_t chunk = 0;         // that has the step
    uint64_t before_chunk = 0;  // steps
  };

  ThreadId thread = ThreadId::kNone;
  uint64_t steps = 0;
  uint64_t hash = 0;
  uint64_t block = uint64_t{1} << 14;
  std::vector<Mark> marks;
  bool is_cut = false;  // the trace ended while it ran
};

struct RunSteps {
  std::map<StepSeries::Key, StepSeries> series;
  bool is_whole = true;
};

// Reads the whole trace.
absl::StatusOr<RunSteps> DigestSteps(TraceReader& reader, const StepRule::Options& options,
                                     const RunPart& part);

}  // namespace startrail
