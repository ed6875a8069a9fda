#include "agent/heap/heap_dumper.h"

#include "agent/core/reachable_objects.h"
#include "agent/heap/heap_walk.h"
#include "agent/heap/outline.h"
#include "agent/heap/survey.h"
#include "agent/hotspot/gc/walk_addresses.h"
#include "proto/heap/heap_codec.h"

namespace startrail {
namespace {

// Numbers the pieces of one dump, so that a reader notices one that is missing.
struct PieceWriter {
  void Write(HeapSection section, std::string_view bytes) {
    while (!bytes.empty()) {
      // A piece of objects is a little over kHeapPieceBytes, and must stay whole.
      const std::string_view piece = bytes.substr(0, 2 * kHeapPieceBytes);
      recorder.Emit(RecordId::kObjectDump, {dump, pieces++, section, piece.size(), piece});
      bytes.remove_prefix(piece.size());
    }
    abandoned = !recorder.active();
  }

  Recorder& recorder;
  uint64_t dump;
  uint64_t pieces = 0;
  bool abandoned = false;
};

// A walk shows no object's hash, so each gets it as a tag beforehand.
void TagReachable(Jni jni, ObjectIds& ids) {
  const LocalFrame frame(jni);
  for (jobject object : ReachableObjects(jni)) ids.Of(object);
}

HeapOutline NamesOf(const Survey& survey) {
  HeapOutline names;
  for (const auto& [id, type] : survey.classes()) names.classes.push_back({id, type.name});
  return names;
}

}  // namespace

// When allocations have ids nearly every object has a tag already, and tagging the rest gives all
// of them the same id in every dump.
bool HeapDumper::UseAddresses() {
  if (!use_addresses_) {
    use_addresses_ = !session_.object_ids().are_hashes() &&
                     !session_.spec().Has(RecordId::kObjectAlloc, "obj_id") &&
                     WalkShowsAddresses(session_.object_ids().jvmti(), jni_);
  }
  return *use_addresses_;
}

absl::StatusOr<uint64_t> HeapDumper::Dump(std::string_view trigger) {
  const absl::Status abandoned = absl::AbortedError("the trace can no longer be written");
  Recorder& recorder = session_.recorder();
  if (!recorder.active()) return abandoned;
  ObjectIds& ids = session_.object_ids();
  PieceWriter writer{recorder, ++dumps_};
  const WalkOptions options{session_.options().heap_dump.with_values, UseAddresses(),
                            writer.abandoned};
  recorder.CollectLogs();
  recorder.Emit(RecordId::kHeapDumpStart, {recorder.Now(), dumps_, trigger, options.with_values});

  const Survey survey(jni_, ids);
  if (ids.are_hashes()) TagReachable(jni_, ids);
  writer.Write(HeapSection::kClassNames, EncodeOutline(NamesOf(survey)));
  ObjectEncoder encoder(
      [&](std::string_view piece) { writer.Write(HeapSection::kObjects, piece); });
  absl::StatusOr<WalkResult> walk = WalkHeap(ids, survey, options, encoder);
  if (!walk.ok()) return walk.status();

  HeapOutline outline;
  OutlineThreads(jni_, jvmti_, ids, survey, *walk, outline);
  for (const HeapObject& object : OutlineClasses(jni_, ids, survey, *walk, outline)) {
    encoder.OnObject(object);
    ++walk->objects;
    walk->bytes += object.size;
  }
  encoder.Flush();
  for (const HeapClass& type : outline.classes) walk->bytes += type.size;
  writer.Write(HeapSection::kOutline, EncodeOutline(outline));
  if (writer.abandoned) return abandoned;
  recorder.CollectLogs();  // so that every allocation of a dumped object comes before the end
  recorder.Emit(RecordId::kHeapDumpEnd, {recorder.Now(), dumps_, writer.pieces,
                                         walk->objects + outline.classes.size(), walk->bytes});
  return walk->bytes;
}

}  // namespace startrail
