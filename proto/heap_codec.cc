#include "proto/heap_codec.h"

#include <concepts>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "proto/varint.h"

namespace startrail {
namespace {

// The low two bits of an item's first varint.
enum Item : uint8_t { kObject, kReference, kValue, kElements };

// Ids and slots are stored as differences, which are small and repeat, so they compress well.
uint64_t Difference(uint64_t value, uint64_t base) {
  const uint64_t difference = value - base;
  return (difference << 1) ^ (0 - (difference >> 63));
}

uint64_t AddDifference(uint64_t base, uint64_t difference) {
  return base + ((difference >> 1) ^ (0 - (difference & 1)));
}

// Lists the members of each part of an outline once, for both writing and reading.
template <typename Codec, typename T>
void CodeMembers(Codec& code, T& part) {
  using Part = std::remove_const_t<T>;
  if constexpr (std::same_as<Part, InstanceField>) {
    code(part.name, part.type, part.position);
  } else if constexpr (std::same_as<Part, StaticField>) {
    code(part.name, part.type, part.value);
  } else if constexpr (std::same_as<Part, HeapClass>) {
    code(part.id, part.name, part.super, part.loader, part.size, part.first_slot, part.fields,
         part.statics);
  } else if constexpr (std::same_as<Part, HeapFrame>) {
    code(part.class_id, part.method, part.descriptor, part.source_file, part.line);
  } else if constexpr (std::same_as<Part, HeapThread>) {
    code(part.object, part.name, part.frames);
  } else if constexpr (std::same_as<Part, HeapRoot>) {
    code(part.object, part.kind, part.thread, part.frame);
  } else {
    code(part.classes, part.threads, part.roots);
  }
}

struct OutlineWriter {
  template <typename... T>
  void operator()(const T&... members) {
    (Put(members), ...);
  }
  void Put(const std::string& text) {
    AppendVarint(out, text.size());
    out += text;
  }
  template <typename T>
  void Put(const std::vector<T>& parts) {
    AppendVarint(out, parts.size());
    for (const T& part : parts) CodeMembers(*this, part);
  }
  template <typename T>
  void Put(T number) {
    AppendVarint(out, static_cast<uint64_t>(number));
  }

  std::string out;
};

// After a failure it yields zeros, so that callers check once.
struct Reader {
  template <typename... T>
  void operator()(T&... members) {
    (Get(members), ...);
  }
  uint64_t Number() {
    const std::optional<uint64_t> number = TakeVarint(in);
    Require(number.has_value());
    return number.value_or(0);
  }
  std::string_view Bytes(uint64_t count) {
    Require(count <= in.size());
    const std::string_view bytes = in.substr(0, count);
    in.remove_prefix(bytes.size());
    return bytes;
  }
  void Require(bool condition) {
    if (condition) return;
    ok = false;
    in = {};
  }
  void Get(std::string& text) { text = Bytes(Number()); }
  void Get(BasicType& type) {
    const uint64_t code = Number();
    Require(IsBasicType(code));
    type = static_cast<BasicType>(code);
  }
  void Get(RootKind& kind) {
    const uint64_t code = Number();
    Require(code <= static_cast<uint64_t>(RootKind::kThread));
    kind = static_cast<RootKind>(code);
  }
  template <typename T>
  void Get(std::vector<T>& parts) {
    for (uint64_t left = Number(); left > 0 && ok; --left) CodeMembers(*this, parts.emplace_back());
  }
  template <typename T>
  void Get(T& number) {
    number = static_cast<T>(Number());
  }

  std::string_view in;
  bool ok = true;
};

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
  Reader reader{piece};
  uint64_t last_object = 0;
  uint64_t last_id = 0;
  uint64_t last_slot = 0;
  while (!reader.in.empty()) {
    const uint64_t head = reader.Number();
    const uint64_t operand = head >> 2;
    if ((head & 3) == kObject) {
      last_object = last_id = AddDifference(last_object, reader.Number());
      last_slot = 0;
      const HeapObject object{ObjectId{last_id}, ObjectId{reader.Number()}, reader.Number(),
                              static_cast<uint32_t>(operand)};
      reader.Require(operand <= kMaxSlot);
      if (reader.ok) visitor.OnObject(object);
    } else if ((head & 3) == kReference) {
      last_slot = AddDifference(last_slot, operand);
      last_id = AddDifference(last_id, reader.Number());
      reader.Require(last_slot <= kMaxSlot);
      if (reader.ok) visitor.OnReference(static_cast<uint32_t>(last_slot), ObjectId{last_id});
    } else if ((head & 3) == kValue) {
      const uint64_t bits = reader.Number();
      reader.Require(operand <= kMaxSlot);
      if (reader.ok) visitor.OnValue(static_cast<uint32_t>(operand), bits);
    } else {
      const std::string_view bytes = reader.Bytes(operand);
      if (reader.ok) visitor.OnElements(bytes);
    }
  }
  if (!reader.ok) return absl::DataLossError("the objects of the heap dump are malformed");
  return absl::OkStatus();
}

std::string EncodeOutline(const HeapOutline& outline) {
  OutlineWriter writer;
  CodeMembers(writer, outline);
  return std::move(writer.out);
}

absl::StatusOr<HeapOutline> DecodeOutline(std::string_view bytes) {
  Reader reader{bytes};
  HeapOutline outline;
  CodeMembers(reader, outline);
  reader.Require(reader.in.empty());
  for (const HeapRoot& root : outline.roots) {
    reader.Require(root.thread == 0
                       ? root.frame == 0
                       : root.thread <= outline.threads.size() &&
                             root.frame <= outline.threads[root.thread - 1].frames.size());
  }
  if (!reader.ok) return absl::DataLossError("the outline of the heap dump is malformed");
  return outline;
}

}  // namespace startrail
