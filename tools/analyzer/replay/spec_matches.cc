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
  PatternMatches classes(role, "class that was loaded", {pattern.class_glob}, GlobMode::kClassName);
  absl::flat_hash_set<ClassId> matching;
  bool has_class_files = false;
  for (const auto& [id, info] : program.classes()) {
    if (info.known && classes.Matches({info.name})) matching.insert(id);
    has_class_files |= info.has_class_file;
  }
  // Without class files, a trace has only the methods that its events name.
  if (matching.empty() || pattern.IsWholeClass() || !has_class_files) return classes.Check();
  const std::string typed = pattern.class_glob + "." + pattern.method_glob;
  std::set<std::string> names;
  for (const auto& [id, method] : program.methods()) {
    if (!matching.contains(method.class_id)) continue;
    if (GlobMatches(pattern.method_glob, method.name, GlobMode::kExact)) return absl::OkStatus();
    names.insert(program.Class(method.class_id).name + "." + method.name);
  }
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
