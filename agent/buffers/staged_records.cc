#include "agent/buffers/staged_records.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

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

using TextRoom = std::array<char, 3 * kMaxValueChars>;

// Whether each byte is from 1 to 127. The probes fill up a text's last slot with such bytes.
bool IsPlainAscii(std::span<const uint64_t> slots) {
  uint64_t high_bits = 0;
  for (const uint64_t eight : slots) high_bits |= eight | (eight - 0x0101010101010101);
  return (high_bits & 0x8080808080808080) == 0;
}

// `stored` is as a String keeps it: in Latin-1 or UTF-16.
std::string_view ToModifiedUtf8(std::string_view stored, size_t width, TextRoom& room) {
  char* end = room.data();
  for (size_t i = 0; i < stored.size(); i += width) {
    uint16_t unit = static_cast<uint8_t>(stored[i]);
    if (width == 2) std::memcpy(&unit, &stored[i], sizeof unit);
    end = PutModifiedUtf8(end, unit);
  }
  return {room.data(), end};
}

// Moves `slot` past the value.
JavaValue TakeValue(const uint64_t*& slot, TextRoom& room) {
  const uint64_t head = slot[0];
  JavaValue value{static_cast<char>(head), static_cast<int64_t>(slot[1]), ClassId{head >> 32}};
  slot += 2;
  if (!value.has_text()) return value;
  const size_t width = (head & kIsUtf16) != 0 ? 2 : 1;
  const size_t bytes = std::min<size_t>(value.number, kMaxValueChars) * width;
  const std::span text(slot, (bytes + sizeof *slot - 1) / sizeof *slot);
  slot += text.size();
  value.text = {reinterpret_cast<const char*>(text.data()), bytes};
  if (width == 2 || !IsPlainAscii(text)) value.text = ToModifiedUtf8(value.text, width, room);
  return value;
}

}  // namespace

[[gnu::flatten]] void StagedRecords::MoveTo(Intake& intake, EntryList& entries,
                                            std::span<const uint32_t> words) {
  const size_t used = std::atomic_ref(slots_[0]).load(std::memory_order_acquire) / sizeof(uint64_t);
  const uint64_t first_cursor = reinterpret_cast<uintptr_t>(words.data()) - kCursorOrigin;
  TextRoom room;  // NOLINT: it is written before it is read
  const uint64_t* slot = slots_.data() + next_;
  while (slot <= &slots_[used] && slot[0] <= first_cursor + words.size_bytes()) {
    const size_t position = (std::max(slot[0], first_cursor) - first_cursor) / sizeof(uint32_t);
    const uint64_t head = slot[1];
    slot += 2;
    if ((head & (kIsEnter | kIsExit)) != 0) {
      const RecordId id = (head & kIsEnter) != 0 ? RecordId::kMonitorEnter : RecordId::kMonitorExit;
      if (intake.Admit(id, {})) {
        intake.encoder().Add(entries, position, id,
                             {intake.TimeAt(slot[0]), slot[1], slot[2], head >> 32, head & 0xffff});
      }
      slot += 3;
      continue;
    }
    const size_t count = (std::bit_width(head % kIsResult) + 7) / 8;  // a byte for each kind
    entries.AddValues(
        position, (head & kIsResult) != 0 ? RecordId::kMethodResult : RecordId::kMethodArguments,
        head >> 32, count, [&] { return TakeValue(slot, room); });
  }
  next_ = slot - slots_.data();
}

void StagedRecords::Clear() {
  slots_[0] = 0;
  next_ = 1;
}

}  // namespace startrail
