#include "tools/analyzer/operations/record_filter.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/records/catalogue.h"
#include "spec/diagnostics.h"
#include "spec/glob.h"
#include "tools/analyzer/model/pattern_matches.h"
#include "tools/analyzer/replay/event_operation.h"

namespace startrail {

bool PrintFilter::NeedsFlow() const {
  return events.empty() || std::ranges::any_of(kFlowEvents, [&](std::string_view event) {
           return AnyMatches(events, event, GlobMode::kIgnoreCase);
         });
}

absl::Status PrintFilter::Check(const Schema& schema) const {
  std::vector<std::string_view> recorded;
  for (const RecordType& type : schema.types) {
    if (!type.counted) recorded.push_back(type.name);
  }
  for (const std::string& glob : events) {
    const auto matches = [&](std::string_view name) {
      return GlobMatches(glob, name, GlobMode::kIgnoreCase);
    };
    if (std::ranges::any_of(recorded, matches)) continue;
    std::vector<std::string_view> known = recorded;
    for (const RecordType& type : Catalogue()) known.push_back(type.name);
    const auto unrecorded = std::ranges::find_if(known, matches);
    const std::string message = "the trace records no event " + Quote(glob);
    if (unrecorded == known.end()) return absl::NotFoundError(message + SuggestName(glob, known));
    const std::string name = IsGlob(glob) ? glob : std::string(*unrecorded);
    return absl::NotFoundError(absl::StrCat(message, "; add this line to the spec: event ", name,
                                            " { *: yes; recorded: yes; }"));
  }
  return absl::OkStatus();
}

absl::Status PrintFilter::Check(const Program& program) const {
  return JoinFailures({CheckClasses({"--class", "class", classes, GlobMode::kClassName}, program),
                       CheckMethods("--method", methods, program),
                       rule.CheckSpace(program, space)});
}

RecordSelector::RecordSelector(PrintFilter filter, const TraceView& trace)
    : filter_(std::move(filter)), program_(trace.program), part_(trace.part) {
  for (const RecordType& type : trace.header.schema.types) {
    passing_types_[type.id] = PassesType(type);
    wants_instructions_ |= type.name == "InstructionStart" && PassesType(type);
  }
}

bool RecordSelector::Passes(ThreadId thread, MethodId method, const Record& record) {
  if (part_ != nullptr && (thread == ThreadId::kNone || !part_->Has(thread))) return false;
  return passing_types_[record.type->id] && PassesCode(method, record);
}

bool RecordSelector::PassesType(const RecordType& type) const {
  if (!filter_.events.empty()) return AnyMatches(filter_.events, type.name, GlobMode::kIgnoreCase);
  // A Clock note shows as the time of the entry or exit after it.
  return filter_.with_entities || type.kind == RecordKind::kEvent ||
         (type.kind == RecordKind::kNote && type.name != "Clock");
}

// A record is about the method that it names and the class that it names. Those that the flow
// can imply are about the method in which they happen, even if no field says so.
bool RecordSelector::PassesCode(MethodId method, const Record& record) {
  if (filter_.classes.empty() && filter_.methods.empty() && filter_.space == Space::kWhole) {
    return true;
  }
  const RecordType& type = *record.type;
  const bool in_method = type.name.starts_with("Method") || type.name == "InstructionStart" ||
                         type.name == "ObjectAlloc";
  if (!in_method) method = MethodId::kNone;
  if (type.FindField("method_id")) method = MethodId{record.Get("method_id").number};
  if (type.name == "Method") method = MethodId{record.Get("id").number};
  if (method != MethodId::kNone && PassesMethod(method)) return true;

  const ClassId class_id{record.Get(type.name == "Class" ? "id" : "class_id").number};
  if (class_id == ClassId::kNone || !PassesClass(class_id)) return false;
  if (method == MethodId::kNone) {
    return filter_.methods.empty() &&
           filter_.rule.Contains(filter_.space, program_.Class(class_id));
  }
  return PassesMethodName(method) && filter_.rule.Contains(filter_.space, program_.ClassOf(method));
}

bool RecordSelector::PassesClass(ClassId id) const {
  return filter_.classes.empty() ||
         AnyMatches(filter_.classes, program_.Class(id).name, GlobMode::kClassName);
}

bool RecordSelector::PassesMethodName(MethodId id) const {
  return filter_.methods.empty() || MatchesMethod(filter_.methods, program_, id);
}

bool RecordSelector::PassesMethod(MethodId id) {
  const auto [passes, added] = passing_methods_.try_emplace(id);
  if (added) {
    passes->second = PassesClass(program_.Method(id).class_id) && PassesMethodName(id) &&
                     filter_.rule.Contains(filter_.space, program_.ClassOf(id));
  }
  return passes->second;
}

}  // namespace startrail
