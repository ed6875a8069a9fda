#include "proto/heap/heap_codec.h"

#include <limits>
#include <utility>

#include "base/varint.h"
#include "proto/heap/member_codec.h"

namespace startrail {
namespace {

// The low two bits of an item's first varint.
enum Item : uint8_t { kObject, kReference, kValue, kElements };

// Ids and slots are stored as differences, which are small and repeat, so they compress well.
uint64_t Difference(uint64_t value, uint64_t base) { return ZigZag(value - base); }
uint64_t AddDifference(uint64_t base, uint64_t difference) { return base + UnZigZag(difference); }

struct OutlineMembers {
  static void Code(auto& code, Is<InstanceField> auto& field) {
    code(field.name, field.type, field.position);
    code.Require(IsBasicType(static_cast<uint64_t>(field.type)));
  }
  static void Code(auto& code, Is<StaticField> auto& field) {
    code(field.name, field.type, field.value);
    code.Require(IsBasicType(static_cast<uint64_t>(field.type)));
  }
  static void Code(auto& code, Is<HeapClass> auto& type) {
    code(type.id, type.name, type.super, type.loader, type.size, type.first_slot, type.fields,
         type.statics);
  }
  static void Code(auto& code, Is<HeapFrame> auto& frame) {
    code(frame.class_id, frame.method, frame.descriptor, frame.source_file, frame.line);
  }
  static void Code(auto& code, Is<HeapThread> auto& thread) {
    code(thread.object, thread.name, thread.frames);
  }
  static void Code(auto& code, Is<HeapRoot> auto& root) {
    code(root.object, root.kind, root.thread, root.frame);
    code.Require(root.kind <= RootKind::kThread);
  }
  static void Code(auto& code, Is<HeapOutline> auto& outline) {
    code(outline.classes, outline.threads, outline.roots);
  }
};

using DumpReader = MemberReader<OutlineMembers>;

}  // namespace

ObjectEncoder::ObjectEncoder(std::function<void(std::string_view)> on_piece)
    : on_piece_(std::move(on_piece)) {}

void ObjectEncoder::OnObject(const HeapObject& object) {
  const auto id = static_cast<uint64_t>(object.id);
  AppendVarint(piece_, uint64_t{object.length} << 2 | kObject);
  AppendVarint(piece_, Difference(id, last_object_));
  AppendVarint(piece_, static_cast<uint64_t>(object.class_id));
  AppendVarint(piece_, object.size);
  last_object_ = last_id_ = id;
  last_slot_ = 0;
  FlushIfFull();
}

void ObjectEncoder::OnReference(uint32_t slot, ObjectId target) {
  AppendVarint(piece_, Difference(slot, last_slot_) << 2 | kReference);
  AppendVarint(piece_, Difference(static_cast<uint64_t>(target), last_id_));
  last_id_ = static_cast<uint64_t>(target);
  last_slot_ = slot;
  FlushIfFull();
}

void ObjectEncoder::OnValue(uint32_t slot, uint64_t bits) {
  AppendVarint(piece_, uint64_t{slot} << 2 | kValue);
  AppendVarint(piece_, bits);
  FlushIfFull();
}

void ObjectEncoder::OnElements(std::string_view bytes) {
  constexpr size_t kRunBytes = kHeapPieceBytes / 4;
  static_assert(kRunBytes % sizeof(uint64_t) == 0, "a run must not end inside an element");
  while (!bytes.empty()) {
    const std::string_view run = bytes.substr(0, kRunBytes);
    AppendVarint(piece_, run.size() << 2 | kElements);
    piece_ += run;
    bytes.remove_prefix(run.size());
    FlushIfFull();
  }
}

void ObjectEncoder::FlushIfFull() {
  if (piece_.size() >= kHeapPieceBytes) Flush();
}

void ObjectEncoder::Flush() {
  if (!piece_.empty()) on_piece_(piece_);
  piece_.clear();
  last_object_ = last_id_ = last_slot_ = 0;
}

absl::Status DecodeObjects(std::string_view piece, ObjectVisitor& visitor) {
  constexpr uint64_t kMaxSlot = std::numeric_limits<int32_t>::max();
  DumpReader reader(piece);
  uint64_t last_object = 0;
  uint64_t last_id = 0;
  uint64_t last_slot = 0;
  while (!reader.at_end()) {
    const uint64_t head = reader.Number();
    const uint64_t operand = head >> 2;
    if ((head & 3) == kObject) {
      last_object = last_id = AddDifference(last_object, reader.Number());
      last_slot = 0;
      const HeapObject object{ObjectId{last_id}, ObjectId{reader.Number()}, reader.Number(),
                              static_cast<uint32_t>(operand)};
      reader.Require(operand <= kMaxSlot);
      if (reader.ok()) visitor.OnObject(object);
    } else if ((head & 3) == kReference) {
      last_slot = AddDifference(last_slot, operand);
      last_id = AddDifference(last_id, reader.Number());
      reader.Require(last_slot <= kMaxSlot);
      if (reader.ok()) visitor.OnReference(static_cast<uint32_t>(last_slot), ObjectId{last_id});
    } else if ((head & 3) == kValue) {
      const uint64_t bits = reader.Number();
      reader.Require(operand <= kMaxSlot);
      if (reader.ok()) visitor.OnValue(static_cast<uint32_t>(operand), bits);
    } else {
      const std::string_view bytes = reader.Bytes(operand);
      if (reader.ok()) visitor.OnElements(bytes);
    }
  }
  if (!reader.ok()) return absl::DataLossError("the objects of the heap dump are malformed");
  return absl::OkStatus();
}

std::string EncodeOutline(const HeapOutline& outline) {
  MemberWriter<OutlineMembers> writer;
  writer(outline);
  return std::move(writer.out);
}

absl::StatusOr<HeapOutline> DecodeOutline(std::string_view bytes) {
  DumpReader reader(bytes);
  HeapOutline outline;
  reader(outline);
  reader.Require(reader.at_end());
  for (const HeapRoot& root : outline.roots) {
    reader.Require(root.thread == 0
                       ? root.frame == 0
                       : root.thread <= outline.threads.size() &&
                             root.frame <= outline.threads[root.thread - 1].frames.size());
  }
  if (!reader.ok()) return absl::DataLossError("the outline of the heap dump is malformed");
  return outline;
}

}  // namespace startrail
