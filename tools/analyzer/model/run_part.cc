#include "tools/analyzer/model/run_part.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <variant>

#include "spec/glob.h"
#include "tools/analyzer/model/pattern_matches.h"

namespace startrail {

absl::Status RunPart::Check(const Program& program) const {
  PatternMatches matches("--thread", "thread", threads, GlobMode::kExact);
  for (const auto& [id, info] : program.threads()) {
    matches.Matches({info.name, std::to_string(static_cast<uint64_t>(id))});
    for (const std::string& name : info.former_names) matches.Matches({name});
  }
  return JoinFailures({matches.Check(), CheckMethods("--under", under, program)});
}

bool MatchesMethod(const std::vector<std::string>& globs, const Program& program, MethodId id) {
  const std::string& name = program.Method(id).name;
  const std::string with_class = program.ClassOf(id).name + "." + name;
  return AnyMatches(globs, name, GlobMode::kExact) ||
         AnyMatches(globs, with_class, GlobMode::kClassName) ||
         AnyMatches(globs, program.FullName(id), GlobMode::kClassName);
}

CallGate::MethodTest MethodsMatching(std::vector<std::string> globs, const Program& program) {
  if (globs.empty()) return nullptr;
  return [globs = std::move(globs), &program](MethodId id) {
    return MatchesMethod(globs, program, id);
  };
}

absl::Status CheckMethods(const char* option, const std::vector<std::string>& globs,
                          const Program& program) {
  PatternMatches matches(option, "method", globs, GlobMode::kClassName);
  const auto completes = [&](const ClassInfo& owner, const MethodInfo& method) {
    const std::string with_class = owner.name + "." + method.name;
    return matches.AllMatchWith({method.name, with_class, with_class + method.descriptor});
  };
  return program.AnyMethod(completes) ? absl::OkStatus() : matches.Check();
}

bool MatchesThread(const std::vector<std::string>& globs, ThreadId id, const ThreadInfo& info) {
  const auto matches = [&](auto& name) { return AnyMatches(globs, name, GlobMode::kExact); };
  return globs.empty() || matches(info.name) || std::ranges::any_of(info.former_names, matches) ||
         std::ranges::count(globs, std::to_string(static_cast<uint64_t>(id))) != 0;
}

ChosenThreads::ChosenThreads(std::vector<std::string> globs, const TraceReader& reader)
    : globs_(std::move(globs)) {
  if (globs_.empty()) return;
  const absl::StatusOr<std::unique_ptr<TraceReader>> ahead = reader.ReadFrom({});
  if (!ahead.ok()) return;
  Program program;
  while (const TraceItem* item = (*ahead)->Next()) {
    ForEachRecord(std::get_if<Chunk>(item), [&](const Record& record) {
      if (record.type->name == "Thread") program.Apply(record).IgnoreError();
    });
  }
  for (const auto& [id, info] : program.threads()) Learn(id, info);
}

void ChosenThreads::Learn(ThreadId id, const ThreadInfo& info) {
  if (MatchesThread(globs_, id, info)) ids_.insert(id);
}

}  // namespace startrail
