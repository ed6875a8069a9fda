#include "agent/runtime/exceptions.h"

#include <string>

#include "classfile/names.h"

namespace startrail {

Exceptions::Exceptions(Session& session, Values& values)
    : session_(session),
      values_(values),
      has_paths_(session.spec().Wants(RecordId::kInstructionStart)),
      throw_names_object_(session.spec().Has(RecordId::kExceptionThrow, "obj_id")),
      catch_names_object_(session.spec().Has(RecordId::kExceptionCatch, "obj_id")) {}

// An exception is thrown where it first reaches a probe. In the frames further out it is in flight.
void Exceptions::Record(Jni jni, ThreadState& thread, const ExceptionReport& report) {
  const auto [number, is_new] = thread.exceptions.Note(jni, report.exception, report.class_id);
  const bool in_flight = thread.exception_in_flight == number;
  thread.exception_in_flight = report.handler ? 0 : number;
  if (in_flight && !report.handler) return;

  const auto [owner, code] = session_.classes().CodeWithToken(report.position);
  const MethodId method = report.method != MethodId::kNone ? report.method : owner;
  if (has_paths_ && !report.is_position_recorded) session_.EmitPartialPath(thread, report.position);
  const uint64_t time = session_.recorder().Now();
  const auto id_if = [&](bool wanted) {
    return wanted ? session_.object_ids().Of(report.exception) : ObjectId::kNone;
  };
  if (!in_flight) {
    const uint16_t offset =
        has_paths_ && code != nullptr ? code->TraitsOf(report.position).offset : report.offset;
    thread.log->Emit(RecordId::kExceptionThrow, {time, id_if(throw_names_object_), report.class_id,
                                                 method, offset, number, !is_new});
    values_.RecordMessage(jni, thread, report.exception);
    const EdgeSet edges = is_new ? EdgesOf(jni, report.exception) : 0;
    if (edges != 0) session_.recorder().SignalWindow(edges, thread.log);
  }
  if (report.handler) {
    thread.log->Emit(RecordId::kExceptionCatch, {time, id_if(catch_names_object_), report.class_id,
                                                 method, *report.handler, number});
  }
}

EdgeSet Exceptions::EdgesOf(Jni jni, jobject exception) const {
  const Window& window = session_.spec().window;
  if (!window.HasEdge(WindowEdge::Kind::kThrow) || session_.recorder().window_has_closed())
    return 0;
  const LocalFrame frame(jni);
  EdgeSet edges = 0;
  for (jclass type = jni.ClassOf(exception); type != nullptr; type = jni.Superclass(type)) {
    const std::string name = JavaNameOfDescriptor(OrEmpty(session_.jvmti().ClassSignature(type)));
    const auto counts = [&](const std::optional<WindowEdge>& edge) {
      return edge && edge->kind == WindowEdge::Kind::kThrow && edge->methods.MayMatchClass(name);
    };
    edges |= (counts(window.start) ? kStartEdge : 0) | (counts(window.stop) ? kStopEdge : 0);
  }
  return edges;
}

}  // namespace startrail
