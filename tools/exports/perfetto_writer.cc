#include "tools/exports/perfetto_writer.h"

#include "tools/analyzer/escape.h"

namespace startrail {
namespace {

// Field numbers and values from Perfetto's protos/perfetto/trace/.
enum PacketField : uint32_t {
  kTimestamp = 8,
  kSequenceId = 10,
  kTrackEvent,
  kInternedData,
  kSequenceFlags,
  kTrackDescriptor = 60,
};
enum TrackField : uint32_t {
  kUuid = 1,
  kTrackName,
  kProcessDescriptor,
  kThreadDescriptor,
  kParentUuid,
  kCounterDescriptor = 8,
};
enum TaskField : uint32_t { kPid = 1, kTid, kThreadName = 5, kProcessName };
enum EventField : uint32_t { kAnnotation = 4, kType = 9, kNameId, kTrackUuid, kCounterValue = 30 };
enum AnnotationField : uint32_t { kUnsignedValue = 3, kStringValue = 6, kAnnotationName = 10 };
enum EventType : uint32_t { kSliceBegin = 1, kSliceEnd, kCounterSample = 4 };
enum SequenceFlag : uint32_t { kStateCleared = 1, kNeedsState };
constexpr uint32_t kEventNames = 2;
constexpr uint32_t kCounterUnit = 3;
constexpr uint32_t kUnitBytes = 3;

}  // namespace

PerfettoWriter::PerfettoWriter(ExportOutput& out, uint64_t process_id,
                               std::string_view process_name)
    : out_(out), process_id_(process_id) {
  packet_.Number(kSequenceFlags, kStateCleared);
  WireMessage process;
  process.Number(kPid, process_id).Bytes(kProcessName, EscapeText(process_name));
  Describe(WireMessage().Message(kProcessDescriptor, process));
}

PerfettoWriter::Track PerfettoWriter::AddThread(uint64_t id, std::string_view name) {
  WireMessage thread;
  thread.Number(kPid, process_id_).Number(kTid, id).Bytes(kThreadName, EscapeText(name));
  return Describe(WireMessage().Message(kThreadDescriptor, thread));
}

PerfettoWriter::Track PerfettoWriter::AddTrack(Track parent, std::string_view name) {
  return Describe(WireMessage().Bytes(kTrackName, EscapeText(name)).Number(kParentUuid, parent));
}

PerfettoWriter::Track PerfettoWriter::AddByteCounter(std::string_view name) {
  WireMessage track;
  track.Bytes(kTrackName, EscapeText(name)).Number(kParentUuid, kProcess);
  return Describe(
      track.Message(kCounterDescriptor, WireMessage().Number(kCounterUnit, kUnitBytes)));
}

PerfettoWriter::Name PerfettoWriter::Intern(const std::string& name) {
  const auto [id, added] = names_.try_emplace(name, last_name_ + 1);
  if (added) {
    ++last_name_;
    new_names_.Message(kEventNames, WireMessage().Number(1, id->second).Bytes(2, EscapeText(name)));
  }
  return id->second;
}

void PerfettoWriter::Begin(Track track, uint64_t time, Name name,
                           const std::vector<Detail>& details) {
  event_.Number(kType, kSliceBegin).Number(kNameId, name);
  for (const auto& [key, value] : details) {
    WireMessage annotation;
    annotation.Bytes(kAnnotationName, key);
    if (const auto* number = std::get_if<uint64_t>(&value)) {
      annotation.Number(kUnsignedValue, *number);
    } else {
      annotation.Bytes(kStringValue, EscapeText(std::get<std::string_view>(value)));
    }
    event_.Message(kAnnotation, annotation);
  }
  if (!new_names_.bytes().empty()) packet_.Message(kInternedData, new_names_);
  new_names_.Clear();
  packet_.Number(kSequenceFlags, kNeedsState);
  WriteEvent(track, time);
}

void PerfettoWriter::End(Track track, uint64_t time) {
  event_.Number(kType, kSliceEnd);
  WriteEvent(track, time);
}

void PerfettoWriter::Count(Track track, uint64_t time, uint64_t value) {
  event_.Number(kType, kCounterSample).Number(kCounterValue, value);
  WriteEvent(track, time);
}

PerfettoWriter::Track PerfettoWriter::Describe(WireMessage descriptor) {
  packet_.Message(kTrackDescriptor, descriptor.Number(kUuid, ++tracks_));
  WritePacket();
  return tracks_;
}

void PerfettoWriter::WriteEvent(Track track, uint64_t time) {
  out_.At(time);
  packet_.Number(kTimestamp, time).Message(kTrackEvent, event_.Number(kTrackUuid, track));
  event_.Clear();
  WritePacket();
}

void PerfettoWriter::WritePacket() {
  out_.Write(framed_.Clear().Message(1, packet_.Number(kSequenceId, 1)).bytes());
  packet_.Clear();
}

}  // namespace startrail
