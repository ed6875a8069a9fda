// Tells whether a JVM got as far as the program's main method.
#pragma once

#include <algorithm>
#include <string>

#include "proto/container/command_line.h"
#include "spec/spec.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// Replayed beside the operations that do the work.
class MainWatch : public Operation {
 public:
  Needs needs() const override { return {.profile = true}; }
  bool AfterChunk(const Chunk& /*chunk*/) override { return false; }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override {
    main_is_retired_ |= HasMain(trace.program, code.profile);
  }

  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    const Program& program = trace.program;
    const std::string main = MainOf(trace.header.command_line);
    if (!coverage.read_to_end) return;
    if (ShowsAllCalls(trace)) {
      never_ran_ = !main_is_retired_ && !HasMain(program, profile);
      return;
    }
    never_ran_ = !program.AnyClass(
        [&](const ClassInfo& info) { return !info.library || main.ends_with(info.name); });
  }

  // False if the trace does not tell.
  bool never_ran() const { return never_ran_; }

 private:
  static bool HasMain(const Program& program, const Profile& profile) {
    return std::ranges::any_of(profile.methods, [&](const auto& counted) {
      const auto& [id, method] = counted;
      // The launcher of source files has a main method of its own.
      return method.entries != 0 && program.Method(id).name == "main" &&
             !program.ClassOf(id).name.starts_with("com.sun.tools.javac.launcher.");
    });
  }

  static bool ShowsAllCalls(const TraceView& trace) {
    const absl::StatusOr<Spec> spec = ParseSpec(trace.header.expanded_spec, "");
    return spec.ok() && spec->scope.CoversAllCode() && spec->scope.CoversAllThreads() &&
           spec->window.IsWholeRun() && trace.part == nullptr &&
           UnmetNeeds(trace.header.schema, {&kNeedEntries, 1}, {.of_profile = true}).empty();
  }

  bool main_is_retired_ = false;
  bool never_ran_ = false;
};

}  // namespace startrail
