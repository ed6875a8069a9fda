#include "agent/runtime/slow_probes.h"

#include "agent/hotspot/vm/boot_class.h"
#include "agent/runtime/native_methods.h"
#include "agent/runtime/virtual_threads.h"

namespace startrail {
namespace {

// From a slow probe's native method: that, StartrailProbes.report, and then the probed method.
constexpr int kProbedFrame = 2;

}  // namespace

SlowProbes::SlowProbes(Session& session, SlowAllocations& allocations, ContentionTest is_contended,
                       ForeignFrames& frames)
    : session_(session),
      allocations_(allocations),
      is_contended_(std::move(is_contended)),
      frames_(frames) {
  for (const RecordType& type : session.spec().schema.types) {
    names_object_.set(type.id, type.FindField("obj_id") || type.FindField("object"));
  }
}

ObjectId SlowProbes::IdFor(RecordId event, jobject object) {
  return names_object_[static_cast<size_t>(event)] ? session_.object_ids().Of(object)
                                                   : ObjectId::kNone;
}

void SlowProbes::Record(Jni jni, const ProbeReport& report) {
  ThreadState& thread = session_.threads().Current();
  if (!thread.recording()) return;
  session_.EmitPartialPath(thread, report.site.position.token);
  switch (report.kind) {
    case Report::kEntry:
      return thread.log->Emit(
          RecordId::kMethodEntry2,
          {report.site.method, IdFor(RecordId::kMethodEntry2, report.object), report.class_id});
    case Report::kClock:
      return thread.log->Emit(RecordId::kClock, {session_.recorder().Now()});
    case Report::kDumpHeap:
      if (session_.on_dump_method) session_.on_dump_method(jni, report.site.method);
      return;
    case Report::kWatchedCall:
      return probe_parts->pause.BeforeWatchedCall(jni, report.value);
    case Report::kWatched:
      return probe_parts->pause.AfterWatchedEdge(thread);
    case Report::kCalleeEntry:
    case Report::kCalleeExit:
      return RecordCallee(jni, thread, report);
    case Report::kNewInstance:
    case Report::kNewObject:
    case Report::kNewArray:
    case Report::kNewArrays:
    case Report::kConstructing:
      return RecordAllocation(jni, thread, report);
    case Report::kFieldRead:
    case Report::kFieldWrite:
    case Report::kArrayRead:
    case Report::kArrayWrite:
      return RecordAccess(jni, thread, report);
    case Report::kCaught:
    case Report::kUnwound:
      return probe_parts->exceptions.Record(
          jni, thread,
          {report.object, report.class_id, report.site.method, report.site.position.token,
           /*is_position_recorded=*/true, static_cast<uint16_t>(report.value),
           report.kind == Report::kCaught ? std::optional(report.site.position.offset)
                                          : std::nullopt});
    case Report::kMonitorEnter:
    case Report::kMonitorExit:
    case Report::kNotify:
      return RecordMonitor(jni, thread, report);
    case Report::kPark:
      return RecordPark(jni, thread, RecordId::kThreadPark);
    case Report::kParked:
      return RecordPark(jni, thread, RecordId::kThreadParked);
    case Report::kTask:
      return probe_parts->tasks.Record(jni, thread, static_cast<TaskStep>(report.value),
                                       report.object);
    case Report::kTest:
      return probe_parts->hashes.StartTest(jni, thread, report.value);
    case Report::kRenamed:
      return session_.threads().RecordName(
          jni, report.object,
          static_cast<ThreadId>(std::abs(VirtualThreads::SignedId(jni, report.object))));
  }
}

void SlowProbes::RecordCallee(Jni jni, ThreadState& thread, const ProbeReport& report) {
  const std::optional<ForeignMethod> callee = frames_.Find(report.value & kMaxToken);
  if (!callee) return;
  if (report.kind == Report::kCalleeExit)
    return frames_.Exit(jni, thread, *callee, /*by_exception=*/false);
  frames_.Enter(jni, thread, *callee, report.object);
}

void SlowProbes::RecordAllocation(Jni jni, ThreadState& thread, const ProbeReport& report) {
  if (report.object == nullptr) return;
  if (report.kind == Report::kNewInstance) {
    allocations_.RecordInstance(jni, thread, static_cast<jclass>(report.object), report.class_id,
                                allocations_.Expect(thread, report.class_id), report.site);
  } else if (report.kind == Report::kNewObject) {
    allocations_.RecordObject(jni, thread, report.object, report.class_id, report.site);
  } else if (report.kind == Report::kNewArray) {
    allocations_.RecordArray(jni, thread, report.object, report.class_id, report.value,
                             report.site);
  } else if (report.kind == Report::kNewArrays) {
    allocations_.RecordArrays(jni, thread, report.object, report.site);
  } else {
    allocations_.Constructing(jni, thread, report.object, report.class_id);
  }
}

// The probe runs before the instruction, so it leaves out the accesses that are about to fail.
void SlowProbes::RecordAccess(Jni jni, ThreadState& thread, const ProbeReport& report) {
  const Site& site = report.site;
  if (report.kind == Report::kFieldRead || report.kind == Report::kFieldWrite) {
    if (report.object == nullptr && report.value == 0) return;
    thread.log->Emit(RecordId::kFieldAccess,
                     {IdFor(RecordId::kFieldAccess, report.object), report.class_id,
                      report.kind == Report::kFieldWrite, site.method, site.position.offset});
  } else if (report.object != nullptr && report.value >= 0 &&
             report.value < jni.Length(report.object)) {
    thread.log->Emit(RecordId::kArrayAccess,
                     {IdFor(RecordId::kArrayAccess, report.object), report.class_id, report.value,
                      report.kind == Report::kArrayWrite, site.method, site.position.offset});
  }
}

void SlowProbes::RecordMonitor(Jni jni, ThreadState& thread, ProbeReport report) {
  if (report.object == nullptr) {
    // A static synchronized method locks its class. One probe has a frame more than the other.
    const auto is_probed = [&](int depth) {
      return session_.sites().At(jni, depth).method == report.site.method;
    };
    int depth = kProbedFrame;
    if (!is_probed(depth) && !is_probed(++depth)) return;
    jclass type = session_.sites().ClassAt(jni, depth);
    report.object = type;
    report.class_id = session_.classes().IdOfInstance(jni, type);
  }
  const uint64_t time = session_.recorder().Now();
  const auto emit = [&](RecordId event) {
    thread.log->Emit(event, {time, IdFor(event, report.object), report.class_id, report.site.method,
                             report.site.position.offset});
  };
  if (report.kind == Report::kMonitorEnter) return emit(RecordId::kMonitorEnter);
  if (report.kind == Report::kNotify) {
    return thread.log->Emit(RecordId::kMonitorNotify,
                            {time, IdFor(RecordId::kMonitorNotify, report.object), report.class_id,
                             report.site.method, report.site.position.offset, report.value});
  }
  if (is_contended_(report.object)) emit(RecordId::kMonitorContendedExit);
  emit(RecordId::kMonitorExit);
}

void SlowProbes::RecordPark(Jni jni, ThreadState& thread, RecordId event) {
  jobject blocker = jni.ObjectField(session_.jvmti().CurrentThread(), kParkBlocker.Get(jni));
  thread.log->Emit(event, {session_.recorder().Now(), IdFor(event, blocker),
                           session_.classes().IdOfInstance(jni, blocker)});
}

}  // namespace startrail
