// Turns a heap dump into the `data` of ObjectDump records, and back. See docs/heap.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/heap_dump.h"

namespace startrail {

// A dump's sections come in this order, each as any number of pieces.
enum class HeapSection : uint8_t {
  kClassNames,  // an outline with only names, which makes a dump of use though it is cut short
  kObjects,     // each piece decodes alone, though it may go on with the object before it
  kOutline,     // the pieces are joined and then decoded
};

// No piece is much larger than this.
inline constexpr size_t kHeapPieceBytes = size_t{128} << 10;

class ObjectEncoder final : public ObjectVisitor {
 public:
  explicit ObjectEncoder(std::function<void(std::string_view piece)> on_piece);

  void OnObject(const HeapObject& object) override;
  void OnReference(uint32_t slot, ObjectId target) override;
  void OnValue(uint32_t slot, uint64_t bits) override;
  void OnElements(std::string_view bytes) override;
  // Hands over the last piece.
  void Flush();

 private:
  void FlushIfFull();

  std::function<void(std::string_view)> on_piece_;
  std::string piece_;
  uint64_t last_object_ = 0;
  uint64_t last_id_ = 0;
  uint32_t last_slot_ = 0;
};

absl::Status DecodeObjects(std::string_view piece, ObjectVisitor& visitor);

std::string EncodeOutline(const HeapOutline& outline);
absl::StatusOr<HeapOutline> DecodeOutline(std::string_view bytes);

}  // namespace startrail
