#include "classfile/stack_map.h"

#include <algorithm>

#include "classfile/bytes.h"

namespace startrail {
namespace {

// Frame types, JVMS 4.7.4.
constexpr int kOneStackItem = 64;
constexpr int kFirstReserved = 128;
constexpr int kOneStackItemExtended = 247;
constexpr int kSameExtended = 251;  // chops lie below it, and appends above
constexpr int kFull = 255;
constexpr int kMaxLocalsChange = 3;
constexpr size_t kUsualFrameBytes = 24;

bool ReadTypes(ByteReader& in, int count, const ConstantPool& pool, const Code& code,
               SlotTypes& slots) {
  for (; count > 0 && in.ok(); --count) {
    SlotType type{static_cast<SlotType::Tag>(in.U1())};
    if (type.tag > SlotType::kUninitialized) return false;
    if (type.tag == SlotType::kObject) {
      type.index = in.U2();
      type.name = pool.ClassName(type.index);
      if (type.name.empty()) return false;
    } else if (type.tag == SlotType::kUninitialized) {
      const int creator = IndexAt(code.instructions, in.U2());
      if (creator < 0) return false;
      type.index = creator;
    }
    PushType(slots, type);
  }
  return in.ok();
}

bool ChopLocals(int count, SlotTypes& locals) {
  for (; count > 0; --count) {
    if (locals.empty()) return false;
    if (locals.back().tag == SlotType::kSecondHalf) locals.pop_back();
    locals.pop_back();
  }
  return true;
}

// Turns `frame`, which is the one before, into the next one.
bool ReadFrameBody(ByteReader& in, int kind, const ConstantPool& pool, const Code& code,
                   StackFrame& frame) {
  frame.stack.clear();
  if (kind < kOneStackItem) return true;
  if (kind < kFirstReserved || kind == kOneStackItemExtended) {
    return ReadTypes(in, 1, pool, code, frame.stack);
  }
  if (kind < kOneStackItemExtended) return false;
  if (kind <= kSameExtended) return ChopLocals(kSameExtended - kind, frame.locals);
  if (kind < kFull) return ReadTypes(in, kind - kSameExtended, pool, code, frame.locals);
  frame.locals.clear();
  return ReadTypes(in, in.U2(), pool, code, frame.locals) &&
         ReadTypes(in, in.U2(), pool, code, frame.stack);
}

int CountTypes(std::span<const SlotType> slots) {
  return static_cast<int>(std::ranges::count_if(
      slots, [](const SlotType& type) { return type.tag != SlotType::kSecondHalf; }));
}

class FrameWriter {
 public:
  FrameWriter(std::span<const uint32_t> offsets, ConstantPool& pool, std::string& out)
      : offsets_(offsets), pool_(pool), out_(out) {}

  void Write(uint32_t delta, const StackFrame& frame, std::span<const SlotType> before) {
    const std::span<const SlotType> locals = frame.locals;
    const size_t common = std::min(locals.size(), before.size());
    const bool same_start = std::ranges::equal(locals.first(common), before.first(common));
    const int change = CountTypes(locals.subspan(common)) - CountTypes(before.subspan(common));
    const int items = CountTypes(frame.stack);
    if (same_start && change == 0 && items <= 1 && delta < kOneStackItem) {
      PutU1(out_, delta + static_cast<uint32_t>(items * kOneStackItem));
    } else if (same_start && change == 0 && items == 1) {
      PutU1(out_, kOneStackItemExtended);
      PutU2(out_, delta);
    } else if (same_start && std::abs(change) <= kMaxLocalsChange && items == 0) {
      PutU1(out_, kSameExtended + change);
      PutU2(out_, delta);
      WriteTypes(locals.subspan(common));
    } else {
      PutU1(out_, kFull);
      PutU2(out_, delta);
      PutU2(out_, CountTypes(locals));
      WriteTypes(locals);
      PutU2(out_, items);
    }
    WriteTypes(frame.stack);
  }

 private:
  void WriteTypes(std::span<const SlotType> slots) {
    for (const SlotType& type : slots) {
      if (type.tag != SlotType::kSecondHalf) PutU1(out_, type.tag);
      if (type.tag == SlotType::kUninitialized) PutU2(out_, offsets_[type.index]);
      if (type.tag == SlotType::kObject) PutU2(out_, ClassConstant(type));
    }
  }

  uint16_t ClassConstant(const SlotType& type) {
    if (type.index != 0) return type.index;
    if (type.dimensions == 0) return pool_.AddClass(type.name);
    const std::string name(type.name);
    return pool_.AddClass(std::string(type.dimensions, '[') +
                          (name.starts_with('[') ? name : "L" + name + ";"));
  }

  std::span<const uint32_t> offsets_;
  ConstantPool& pool_;
  std::string& out_;
};

}  // namespace

SlotType SlotType::OfDescriptor(std::string_view descriptor) {
  switch (descriptor.empty() ? 'V' : descriptor.front()) {
    case 'V':
      return {};
    case 'J':
      return {kLong};
    case 'F':
      return {kFloat};
    case 'D':
      return {kDouble};
    case 'L':
      return Object(descriptor.substr(1, descriptor.size() - 2));
    case '[':
      return Object(descriptor);
    default:
      return {kInt};
  }
}

bool SlotType::operator==(const SlotType& other) const {
  return tag == other.tag && dimensions == other.dimensions &&
         (tag != kObject || (index != 0 && index == other.index) || name == other.name) &&
         (tag != kUninitialized || index == other.index);
}

absl::StatusOr<std::vector<DeclaredFrame>> ReadStackMap(std::string_view bytes,
                                                        const ConstantPool& pool, const Code& code,
                                                        const StackFrame& entry) {
  std::vector<DeclaredFrame> frames;
  ByteReader in(bytes);
  StackFrame frame = entry;
  for (SlotType& local : frame.locals) local.is_this = false;
  int64_t offset = -1;
  int left = in.U2();
  frames.reserve(std::min<size_t>(left, code.instructions.size()));
  for (; left > 0; --left) {
    const int kind = in.U1();
    offset += 1 + (kind < kFirstReserved ? kind % kOneStackItem : in.U2());
    const int index = IndexAt(code.instructions, offset);
    if (index < 0 || !ReadFrameBody(in, kind, pool, code, frame) || !in.ok() ||
        frame.locals.size() > code.max_locals || frame.stack.size() > code.max_stack) {
      return absl::InvalidArgumentError("a stack map frame is malformed");
    }
    if (frames.size() * (code.max_locals + frame.stack.size()) > kMaxFrameSlots) {
      return absl::ResourceExhaustedError("its stack map frames hold over 4 million slots");
    }
    frames.push_back({static_cast<uint16_t>(index), frame});
  }
  if (!in.AtCleanEnd()) return absl::InvalidArgumentError("a stack map has the wrong length");
  return frames;
}

std::string WriteStackMap(std::span<const PlacedFrame> frames, const StackFrame& entry,
                          std::span<const uint32_t> offsets, ConstantPool& pool) {
  std::string out;
  out.reserve(kUsualFrameBytes * frames.size());
  PutU2(out, frames.size());
  FrameWriter writer(offsets, pool, out);
  const StackFrame* before = &entry;
  uint32_t next_offset = 0;
  for (const auto& [offset, frame] : frames) {
    writer.Write(offset - next_offset, *frame, before->locals);
    before = frame;
    next_offset = offset + 1;
  }
  return out;
}

}  // namespace startrail
