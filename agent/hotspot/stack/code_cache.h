// Tells what HotSpot's generated code at an address is, and which methods compiled code stands in.
// Nothing is locked, so ask only about code that has a frame on the current thread's stack.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "agent/hotspot/vm/navigator.h"

namespace startrail {

class CodeCache {
 public:
  enum class Kind : uint8_t { kOther, kInterpreter, kCompiled, kNativeWrapper };
  struct Blob {
    Address address = nullptr;
    Kind kind = Kind::kOther;
    int32_t frame_words = 0;  // not positive if its frames have no fixed size
  };
  // One of the methods that were inlined into each other at an instruction.
  struct Scope {
    Address method = nullptr;
    int64_t offset = 0;
    uint32_t caller = 0;  // for ScopeAt; 0 in the outermost method
  };

  // Check the navigator afterwards.
  CodeCache(Navigator& navigator, int java_version);

  Blob Find(Address pc) const;
  // For the frame with that stack pointer. Empty unless the compiler described `pc`.
  std::optional<Scope> InnermostScope(const Blob& compiled, Address pc, const void* sp) const;
  // Of compiled code or a native wrapper.
  Address MethodOf(const Blob& blob) const { return ReadAt<Address>(blob.address, method_); }
  Scope ScopeAt(const Blob& compiled, uint32_t index) const;

 private:
  struct Heap {
    Address start = nullptr;
    Address end = nullptr;  // of what is reserved
    Address segment_map = nullptr;
    int segment_bits = 0;
  };
  struct Tables {
    Address code = nullptr;
    Address first_pc = nullptr;
    Address end_of_pcs = nullptr;
    Address scopes = nullptr;
    Address methods = nullptr;
  };

  void FindHeaps(Navigator& navigator);
  Tables TablesOf(const Blob& compiled) const;
  bool IsDeoptimizationHandler(const Blob& compiled, Address pc) const;
  uint32_t ReadNumber(Address& next) const;

  std::vector<Heap> heaps_;
  bool tables_apart_;      // from the code, in memory of their own
  bool methods_apart_;     // likewise
  uint32_t lowest_digit_;  // of the numbers in a scope
  uint64_t block_header_ = 0;
  uint64_t name_ = 0;
  uint64_t frame_size_ = 0;
  uint64_t code_ = 0;
  uint64_t immutable_data_ = 0;
  uint64_t mutable_data_ = 0;
  uint64_t data_ = 0;
  uint64_t method_ = 0;
  std::array<uint64_t, 2> deoptimization_handlers_{};
  uint64_t saved_pc_ = 0;
  uint64_t first_pc_ = 0;
  uint64_t end_of_pcs_ = 0;
  uint64_t scopes_ = 0;
  uint64_t methods_ = 0;
  uint64_t pc_entry_size_ = 0;
  uint64_t pc_offset_ = 0;
  uint64_t pc_scope_ = 0;
};

}  // namespace startrail
