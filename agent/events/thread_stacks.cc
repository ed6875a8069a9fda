#include "agent/events/thread_stacks.h"

#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "agent/core/agent_thread.h"
#include "agent/core/session.h"
#include "agent/events/method_source.h"
#include "classfile/names.h"

namespace startrail {
namespace {

const char* StateName(jint state) {
  if ((state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0) return "blocked";
  if ((state & JVMTI_THREAD_STATE_SLEEPING) != 0) return "sleeping";
  if ((state & JVMTI_THREAD_STATE_PARKED) != 0) return "parked";
  if ((state & JVMTI_THREAD_STATE_WAITING) != 0) return "waiting";
  return (state & JVMTI_THREAD_STATE_ALIVE) != 0 ? "runnable" : "ended";
}

// In probed code, offsets are known only where a frame can call, throw or block.
std::optional<int64_t> OriginalOffset(const LoadedCode* code, jlocation location, bool blocked) {
  if (code == nullptr || location == 0) return location;
  // The interpreter moves past a monitorenter, which is one byte, before it waits for the lock.
  const Position* position = code->Find(location);
  if (position != nullptr) return position->offset;
  position = blocked ? code->Find(location - 1) : nullptr;
  if (position != nullptr) return position->offset + 1;
  return std::nullopt;
}

std::string DescribeFrame(Session& session, Jvmti jvmti, Jni jni, const MethodName& name,
                          const jvmtiFrameInfo& frame, bool blocked) {
  std::string text = "  at " + DumpText(name.class_name + "." + name.name);
  if (frame.location < 0) return text + "(Native Method)\n";
  text += "(" + (name.source_file.empty() ? "Unknown Source" : DumpText(name.source_file));
  if (const auto line = LineTable(jvmti, frame.method).LineAt(frame.location)) {
    absl::StrAppend(&text, ":", *line);
  }
  text += ")";
  const KnownMethod method = session.classes().MethodOf(jni, frame.method);
  if (const auto offset = OriginalOffset(method.code.get(), frame.location, blocked)) {
    absl::StrAppend(&text, " offset ", *offset);
  }
  return text + "\n";
}

}  // namespace

std::string DumpText(std::string_view name) {
  return absl::Utf8SafeCEscape({name.data(), name.size()});
}

std::vector<ThreadStack> TakeThreadStacks(Session& session, Jvmti jvmti, Jni jni) {
  const std::vector<StackInfo> all = OrEmpty(jvmti.AllStacks());
  jni.AnnounceLocals(all.size());
  std::vector<ThreadStack> stacks;
  for (const StackInfo& stack : all) {
    const LocalFrame frame(jni);
    const std::optional<GroupInfo> info = jvmti.DescribeThread(stack.thread);
    if (!info) continue;
    const std::string name = ToUtf8(info->name);
    if (IsAgentThreadName(name)) continue;
    stacks.push_back({stack.thread, stack.state, stack.frames,
                      absl::StrCat("\"", DumpText(name), "\" #",
                                   static_cast<uint64_t>(session.threads().IdOf(stack.thread))),
                      session.spec().scope.CoversThread(name)});
  }
  return stacks;
}

std::string DescribeStack(Session& session, Jvmti jvmti, Jni jni, const ThreadStack& stack) {
  std::string frames;
  bool blocked = (stack.state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0;
  for (const jvmtiFrameInfo& frame : stack.frames) {
    const std::optional<MethodName> name = NameOfMethod(jvmti, jni, frame.method);
    if (!name) {
      frames += "  at an unloaded method\n";
    } else if (name->is_probe) {
      frames.clear();  // what a probe calls is no part of the program either
    } else {
      frames += DescribeFrame(session, jvmti, jni, *name, frame, blocked);
    }
    blocked = false;
  }
  return absl::StrCat(stack.label, " ", StateName(stack.state), "\n", frames);
}

}  // namespace startrail
