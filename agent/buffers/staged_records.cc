#include "agent/buffers/staged_records.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "agent/buffers/intake.h"
#include "agent/buffers/rings.h"
#include "proto/records/java_values.h"

namespace startrail {
namespace {

constexpr uint64_t kIsUtf16 = 1 << 8;

// Modified UTF-8 has no zero byte, and spells each half of a surrogate pair by itself.
char* PutModifiedUtf8(char* out, uint16_t unit) {
  if (unit != 0 && unit < 0x80) {
    *out++ = static_cast<char>(unit);
    return out;
  }
  if (unit < 0x800) {
    *out++ = static_cast<char>(0xc0 | unit >> 6);
  } else {
    *out++ = static_cast<char>(0xe0 | unit >> 12);
    *out++ = static_cast<char>(0x80 | (unit >> 6 & 0x3f));
  }
  *out++ = static_cast<char>(0x80 | (unit & 0x3f));
  return out;
}

size_t WidthOfChar(uint64_t head) { return (head & kIsUtf16) != 0 ? 2 : 1; }

// `staged` is the value's first slot. The text is as a String keeps it: in Latin-1 or UTF-16.
[[gnu::noinline]] char* PutAnyText(char* out, uint64_t base, const uint64_t* staged) {
  const size_t width = WidthOfChar(staged[0]);
  const char* const stored = reinterpret_cast<const char*>(staged + 2);
  std::array<char, 3 * kMaxValueChars> room;  // NOLINT: it is written before it is read
  char* end = room.data();
  for (size_t i = 0; i < std::min<size_t>(staged[1], kMaxValueChars); ++i) {
    uint16_t unit = static_cast<uint8_t>(stored[i]);
    if (width == 2) std::memcpy(&unit, stored + 2 * i, sizeof unit);
    end = PutModifiedUtf8(end, unit);
  }
  return PutJavaValue(out,
                      {.kind = static_cast<char>(staged[0]),
                       .number = static_cast<int64_t>(staged[1]),
                       .class_id = ClassId{staged[0] >> 32},
                       .text = {room.data(), end}},
                      base);
}

// Moves `slot` past the value. It may write up to seven bytes past the end that it gives.
char* PutStagedValue(char* out, uint64_t& last_number, const uint64_t*& slot) {
  const uint64_t* const staged = std::exchange(slot, slot + 2);
  const uint64_t head = staged[0];
  const uint64_t number = staged[1];
  const uint64_t base = std::exchange(last_number, number);
  const char kind = static_cast<char>(head);
  char* text = PutKindAndNumber(out, kind, number, base);
  if (kind != JavaValue::kString && kind != JavaValue::kEnum) return text;
  // The rest is as in PutJavaValue, whose JavaValue and memcpy cost too much here.
  if (kind == JavaValue::kEnum) text = PutVarint(PutVarint(text, head >> 32), 0);
  const size_t bytes = std::min<size_t>(number, kMaxValueChars) * WidthOfChar(head);
  text = PutVarint(text, bytes);
  // A byte from 1 to 127 stays as it is. The probes fill up the last slot with such bytes.
  uint64_t high_bits = 0;
  for (size_t i = 0; i < bytes; i += sizeof *slot) {
    const uint64_t eight = *slot++;
    high_bits |= eight | (eight - 0x0101010101010101);
    std::memcpy(text + i, &eight, sizeof eight);
  }
  const bool is_plain = WidthOfChar(head) == 1 && (high_bits & 0x8080808080808080) == 0;
  return is_plain ? text + bytes : PutAnyText(out, base, staged);
}

}  // namespace

[[gnu::flatten]] void StagedRecords::MoveTo(Intake& intake, EntryList& entries,
                                            std::span<const uint32_t> words) {
  const size_t used = std::atomic_ref(slots_[0]).load(std::memory_order_acquire) / sizeof(uint64_t);
  const uint64_t first_cursor = reinterpret_cast<uintptr_t>(words.data()) - kCursorOrigin;
  const uint64_t* slot = slots_.data() + next_;
  while (slot <= &slots_[used] && slot[0] <= first_cursor + words.size_bytes()) {
    const size_t position = (std::max(slot[0], first_cursor) - first_cursor) / sizeof(uint32_t);
    const uint64_t head = slot[1];
    slot += 2;
    if ((head & (kIsEnter | kIsExit)) != 0) {
      const RecordId id = (head & kIsEnter) != 0 ? RecordId::kMonitorEnter : RecordId::kMonitorExit;
      if (intake.Admit(id, {})) {
        intake.encoder().AddNumbers(
            entries, position, id,
            {intake.TimeAt(slot[0]), slot[1], slot[2], head >> 32, head & 0xffff});
      }
      slot += 3;
      continue;
    }
    const size_t count = (std::bit_width(head % kIsResult) + 7) / 8;  // a byte for each kind
    entries.AddValues(
        position, (head & kIsResult) != 0 ? RecordId::kMethodResult : RecordId::kMethodArguments,
        head >> 32, count,
        [&](char* out, uint64_t& base) { return PutStagedValue(out, base, slot); });
  }
  next_ = slot - slots_.data();
}

void StagedRecords::Clear() {
  slots_[0] = 0;
  next_ = 1;
}

}  // namespace startrail
