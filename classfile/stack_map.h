// The types that the verifier tracks, and the StackMapTable attribute that declares them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "classfile/code.h"
#include "classfile/constant_pool.h"

namespace startrail {

// The type of one local or stack slot.
struct SlotType {
  // Up to kUninitialized, these are the class file's own numbers.
  enum Tag : uint8_t {
    kTop,
    kInt,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kObject,
    kUninitialized,
    kSecondHalf,  // of a long or a double
  };

  Tag tag = kTop;
  bool is_this = false;    // known to be the method's receiver; no part of the type
  uint8_t dimensions = 0;  // array dimensions around `name`
  // For kObject, the constant that spells the type, or 0. For kUninitialized, the `new`.
  uint16_t index = 0;
  std::string_view name = {};

  static SlotType Object(std::string_view name) { return {kObject, false, 0, 0, name}; }
  static SlotType OfDescriptor(std::string_view descriptor);
  bool wide() const { return tag == kLong || tag == kDouble; }
  bool operator==(const SlotType& other) const;
};

using SlotTypes = absl::InlinedVector<SlotType, 8>;

// Appends one slot, or two.
inline void PushType(SlotTypes& slots, const SlotType& type) {
  const bool wide = type.wide();  // `type` may be one of the slots, which can move
  slots.push_back(type);
  if (wide) slots.push_back({SlotType::kSecondHalf});
}

struct StackFrame {
  SlotTypes locals;
  SlotTypes stack;
};

struct DeclaredFrame {
  uint16_t index = 0;  // of its instruction
  StackFrame frame;
};

// Bounds the memory that the expanded frames of one method can take.
inline constexpr size_t kMaxFrameSlots = 1 << 22;

// The frames, in the order of their instructions.
absl::StatusOr<std::vector<DeclaredFrame>> ReadStackMap(std::string_view bytes,
                                                        const ConstantPool& pool, const Code& code,
                                                        const StackFrame& entry);

struct PlacedFrame {
  uint32_t offset = 0;
  const StackFrame* frame = nullptr;
};

// `frames` is by rising offset; `offsets` gives that of each instruction that a frame refers to.
std::string WriteStackMap(std::span<const PlacedFrame> frames, const StackFrame& entry,
                          std::span<const uint32_t> offsets, ConstantPool& pool);

}  // namespace startrail
