// Cuts a spec down to what an agent can record in a JVM that is already running.
#include <algorithm>
#include <array>
#include <utility>

#include "agent/attach/late_session.h"
#include "agent/core/engine_needs.h"

namespace startrail {
namespace {

using enum RecordId;

// The others need probes, or JVMTI capabilities that the JVM grants only at start-up.
constexpr std::array kLateEvents = {kJvmShutDown,
                                    kThreadStart,
                                    kThreadEnd,
                                    kClassLoad,
                                    kClassUnload,
                                    kObjectAlloc,
                                    kObjectFree,
                                    kGcStart,
                                    kGcFinish,
                                    kMonitorContendedEnter,
                                    kMonitorContendedEntered,
                                    kMonitorWait,
                                    kMonitorWaited,
                                    kCompiledMethodLoad,
                                    kDataDumpRequest,
                                    kMonitorDump,
                                    kHeapDumpStart,
                                    kObjectDump,
                                    kHeapDumpEnd,
                                    kHeapLayout};

}  // namespace

std::vector<std::string> KeepWhatComesLate(Spec& spec) {
  std::vector<std::string> removed;
  std::erase_if(spec.schema.types, [&](const RecordType& type) {
    const auto id = static_cast<RecordId>(type.id);
    if (type.kind != RecordKind::kEvent || std::ranges::count(kLateEvents, id) != 0) return false;
    // Every preset has this one, and nobody expects it of a running JVM.
    if (id != kJvmInitDone) removed.push_back(type.name);
    return true;
  });
  for (RecordType& type : spec.schema.types) {
    if (static_cast<RecordId>(type.id) != kClassLoad) continue;
    std::erase_if(type.fields, [&](const Field& field) {
      if (std::ranges::count(kClassFileFields, field.name) == 0) return false;
      removed.push_back(type.name + "." + field.name);
      return true;
    });
  }
  if (!spec.heap_dump_methods.empty()) {
    spec.heap_dump_methods = {};
    removed.emplace_back("heap dumps on a method");
  }
  spec.values = {};
  if (spec.HasMethodWindow()) {
    spec.window = {};
    removed.emplace_back("a window set by method calls");
  }
  if (spec.window.IsManual()) {
    spec.window = {};
    removed.emplace_back("a manual window");
  }
  if (std::exchange(spec.repeatable, false)) removed.emplace_back("repeatable");
  return removed;
}

}  // namespace startrail
