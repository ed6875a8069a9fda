// Keeps the probes out of the stack traces that a program takes of other threads. HotSpot leaves
// hidden methods out of an exception's trace, but not out of these.
#include <algorithm>
#include <climits>
#include <tuple>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/runtime/native_methods.h"

namespace startrail {
namespace {

// No probe is deeper than this, with the native method that it calls.
constexpr jint kProbeDepth = 10;

constinit const BootClass kElementClass("java/lang/StackTraceElement");
constinit const BootField kDeclaringClass(kElementClass, "declaringClass", "Ljava/lang/String;");
constinit const BootClass kInfoClass("java/lang/management/ThreadInfo");
constinit const BootField kStackTrace(kInfoClass, "stackTrace", "[Ljava/lang/StackTraceElement;");
constinit const BootField kMonitors(kInfoClass, "lockedMonitors",
                                    "[Ljava/lang/management/MonitorInfo;");
constinit const BootClass kMonitorClass("java/lang/management/MonitorInfo");
constinit const BootField kMonitorDepth(kMonitorClass, "stackDepth", "I");

// What a probe calls is no part of the program either.
jsize FramesOfProbes(Jni jni, jobject trace) {
  for (jsize frames = std::min(jni.Length(trace), kProbeDepth); frames > 0; --frames) {
    const LocalFrame frame(jni);
    jobject name = jni.ObjectField(jni.Element(trace, frames - 1), kDeclaringClass.Get(jni));
    if (jni.Text(name) == "java.lang.StartrailProbes") return frames;
  }
  return 0;
}

template <typename Action>
void ForEachElement(Jni jni, jobject array, Action action) {
  if (array == nullptr || jni.HasException()) return;
  probe_parts->session.Contained([&] {
    const MutedScope own_work(probe_parts->session.threads(), jni);
    for (jsize i = 0; i < jni.Length(array); ++i) {
      const LocalFrame frame(jni);
      if (jobject element = jni.Element(array, i)) action(i, element);
    }
  });
}

jobjectArray (*dump_threads)(Jni, jclass, jobject) = nullptr;

jobjectArray JNICALL DumpThreads(Jni jni, jclass self, jobject threads) {
  jobjectArray traces = dump_threads(jni, self, threads);
  ForEachElement(jni, traces, [&](jsize index, jobject trace) {
    const jsize hidden = FramesOfProbes(jni, trace);
    jobject rest =
        hidden == 0 ? nullptr
                    : jni.Slice(trace, kElementClass.Get(jni), hidden, jni.Length(trace) - hidden);
    if (rest != nullptr) std::ignore = jni.SetElement(traces, index, rest);
  });
  return traces;
}

// Keeps the monitors of the frames that are shown, and those that no frame holds.
void ShiftMonitors(Jni jni, jobject info, jsize hidden, jsize shown) {
  jobject monitors = jni.ObjectField(info, kMonitors.Get(jni));
  jsize kept = 0;
  for (jsize i = 0; i < jni.Length(monitors); ++i) {
    const LocalFrame frame(jni);
    jobject monitor = jni.Element(monitors, i);
    const jint depth = jni.IntField(monitor, kMonitorDepth.Get(jni)).value_or(-1);
    if (depth >= hidden) jni.SetField(monitor, kMonitorDepth.Get(jni), depth - hidden);
    if (depth - hidden < shown && jni.SetElement(monitors, kept, monitor)) ++kept;
  }
  if (kept == jni.Length(monitors)) return;
  if (jobject fewer = jni.Slice(monitors, kMonitorClass.Get(jni), 0, kept))
    jni.SetField(info, kMonitors.Get(jni), fewer);
}

// A negative depth means all frames.
jint WithRoomForProbes(jint depth) {
  return depth <= 0 || depth > INT_MAX - kProbeDepth ? depth : depth + kProbeDepth;
}

void HideInThreadInfos(Jni jni, jobject infos, jint depth) {
  ForEachElement(jni, infos, [&](jsize /*index*/, jobject info) {
    jobject trace = jni.ObjectField(info, kStackTrace.Get(jni));
    const jsize hidden = FramesOfProbes(jni, trace);
    const jsize shown = std::min(jni.Length(trace) - hidden, depth < 0 ? INT_MAX : depth);
    jobject rest = shown == jni.Length(trace)
                       ? nullptr
                       : jni.Slice(trace, kElementClass.Get(jni), hidden, shown);
    if (rest == nullptr) return;
    jni.SetField(info, kStackTrace.Get(jni), rest);
    ShiftMonitors(jni, info, hidden, shown);
  });
}

void (*get_infos)(Jni, jclass, jobject, jint, jobject) = nullptr;

void JNICALL GetInfos(Jni jni, jclass self, jobject ids, jint depth, jobject infos) {
  get_infos(jni, self, ids, WithRoomForProbes(depth), infos);
  HideInThreadInfos(jni, infos, depth);
}

jobject (*dump_infos)(Jni, jclass, jobject, jboolean, jboolean, jint) = nullptr;

jobject JNICALL DumpInfos(Jni jni, jclass self, jobject ids, jboolean monitors,
                          jboolean synchronizers, jint depth) {
  jobject infos = dump_infos(jni, self, ids, monitors, synchronizers, WithRoomForProbes(depth));
  HideInThreadInfos(jni, infos, depth);
  return infos;
}

}  // namespace

void HideProbeFrames(NativeWrappers& wrappers) {
  wrappers.Wrap("Ljava/lang/Thread;", "dumpThreads",
                "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;", &DumpThreads,
                &dump_threads);
  wrappers.Wrap("Lsun/management/ThreadImpl;", "getThreadInfo1",
                "([JI[Ljava/lang/management/ThreadInfo;)V", &GetInfos, &get_infos);
  wrappers.Wrap("Lsun/management/ThreadImpl;", "dumpThreads0",
                "([JZZI)[Ljava/lang/management/ThreadInfo;", &DumpInfos, &dump_infos);
}

}  // namespace startrail
