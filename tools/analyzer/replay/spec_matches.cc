#include "tools/analyzer/replay/spec_matches.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "spec/diagnostics.h"
#include "spec/spec.h"
#include "tools/analyzer/model/pattern_matches.h"

namespace startrail {
namespace {

using Faults = std::vector<std::string>;

absl::Status MatchCode(const Program& program, const std::string& role,
                       const MethodPattern& pattern) {
  absl::Status status = CheckClasses(
      {role, "class that was loaded", {pattern.class_glob}, GlobMode::kClassName}, program);
  const auto has_class_file = [](const ClassInfo& info) { return info.has_class_file; };
  // Without class files, a trace has only the methods that its events name.
  if (!status.ok() || pattern.IsWholeClass() || !program.AnyClass(has_class_file)) return status;
  const std::string typed = pattern.class_glob + "." + pattern.method_glob;
  std::set<std::string> names;
  const auto matches = [&](const ClassInfo& owner, const MethodInfo& method) {
    if (!GlobMatches(pattern.class_glob, owner.name, GlobMode::kClassName)) return false;
    names.insert(owner.name + "." + method.name);
    return GlobMatches(pattern.method_glob, method.name, GlobMode::kExact);
  };
  if (program.AnyMethod(matches)) return absl::OkStatus();
  return absl::NotFoundError(
      role + " " + Quote(typed) + " matches no method" +
      SuggestName(typed, std::vector<std::string_view>(names.begin(), names.end())));
}

Faults MatchCode(const Program& program, const std::string& role, const MethodSet& set) {
  Faults faults;
  for (const MethodPattern& pattern : set.patterns) {
    const absl::Status status = MatchCode(program, "the spec's " + role, pattern);
    if (!status.ok()) faults.emplace_back(status.message());
  }
  return faults;
}

Faults MatchThreads(const Program& program, const std::string& role,
                    const std::vector<std::string>& globs) {
  Faults faults;
  for (const std::string& glob : globs) {
    PatternMatches threads("the spec's " + role, "thread", {glob}, GlobMode::kExact);
    for (const auto& [id, thread] : program.threads()) threads.Matches({thread.first_name});
    if (const absl::Status status = threads.Check(); !status.ok()) {
      faults.emplace_back(status.message());
    }
  }
  return faults;
}

}  // namespace

void MatchSpec(const TraceView& trace, Coverage& coverage) {
  using enum Coverage::Selection;
  const absl::StatusOr<Spec> spec = ParseSpec(trace.header.expanded_spec, "");
  if (!spec.ok()) return;
  const Program& program = trace.program;
  const auto add = [&](const Faults& faults, Coverage::Selection effect) {
    for (const std::string& fault : faults) {
      // The two edges of `during` have one method.
      if (std::ranges::count(coverage.unmatched, fault) == 0) coverage.unmatched.push_back(fault);
      coverage.selection = std::max(coverage.selection, effect);
    }
  };
  const auto& [include, exclude] = spec->scope;
  const Faults code = MatchCode(program, "include", include.methods);
  add(code, code.size() == include.methods.patterns.size() ? kNothing : kPart);
  const Faults threads = MatchThreads(program, "include thread", include.thread_globs);
  add(threads, threads.size() == include.thread_globs.size() ? kNothing : kPart);
  add(MatchCode(program, "exclude", exclude.methods), kAll);
  add(MatchThreads(program, "exclude thread", exclude.thread_globs), kAll);
  for (const auto& edge : {spec->window.start, spec->window.stop}) {
    if (edge) add(MatchCode(program, "window", edge->methods), kPart);
  }
  add(MatchCode(program, "window", spec->window.each), kPart);
  coverage.window_has_only_calls = !spec->window.each.empty();
  add(MatchCode(program, "heapdump", spec->heap_dump_methods), kPart);
  add(MatchCode(program, "values", spec->values), kPart);
  if (!coverage.window.empty() && !coverage.window.contains("open")) coverage.selection = kNothing;
}

}  // namespace startrail
