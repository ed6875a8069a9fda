#include "agent/hotspot/stack/code_cache.h"

#include <algorithm>
#include <string_view>

namespace startrail {
namespace {

constexpr int kFirstVersionWithoutZeroDigits = 20;
constexpr uint8_t kFreeSegment = 0xff;
// A number has up to five digits, the lowest first. One of the 64 highest bytes means "go on".
constexpr int kMostDigits = 5;
constexpr int kDigitBits = 6;
constexpr uint32_t kFirstByteToGoOn = 192;

CodeCache::Kind KindOf(std::string_view name) {
  using enum CodeCache::Kind;
  if (name == "nmethod") return kCompiled;
  if (name == "native nmethod") return kNativeWrapper;
  return name == "Interpreter" ? kInterpreter : kOther;
}

}  // namespace

CodeCache::CodeCache(Navigator& navigator, int java_version)
    : tables_apart_(navigator.Has("nmethod", "_immutable_data")),
      methods_apart_(navigator.Has("CodeBlob", "_mutable_data")),
      lowest_digit_(java_version >= kFirstVersionWithoutZeroDigits ? 1 : 0) {
  FindHeaps(navigator);
  block_header_ = navigator.Size("HeapBlock");
  name_ = navigator.Offset({"CodeBlob"}, "_name");
  frame_size_ = navigator.Offset({"CodeBlob"}, "_frame_size");
  first_pc_ = navigator.Offset({"nmethod"}, "_scopes_pcs_offset");
  method_ = navigator.Offset({"nmethod", "CompiledMethod"}, "_method");
  saved_pc_ = navigator.Offset({"nmethod"}, "_orig_pc_offset");
  if (methods_apart_) {
    mutable_data_ = navigator.Offset({"CodeBlob"}, "_mutable_data");
    methods_ = navigator.Offset({"CodeBlob"}, "_relocation_size");
  } else {
    data_ = navigator.Offset({"CodeBlob"}, "_data_offset");
    methods_ = navigator.Offset({"nmethod"}, "_metadata_offset");
  }
  if (tables_apart_) {
    code_ = navigator.Offset({"CodeBlob"}, "_code_offset");
    immutable_data_ = navigator.Offset({"nmethod"}, "_immutable_data");
    end_of_pcs_ = scopes_ = navigator.Offset({"nmethod"}, "_scopes_data_offset");
    deoptimization_handlers_ = {navigator.Offset({"nmethod"}, "_deopt_handler_offset"),
                                navigator.Offset({"nmethod"}, "_deopt_mh_handler_offset")};
  } else {
    code_ = navigator.Offset({"CodeBlob"}, "_code_begin");
    end_of_pcs_ = navigator.Offset({"nmethod"}, "_dependencies_offset");
    scopes_ = navigator.Offset({"CompiledMethod"}, "_scopes_data_begin");
    deoptimization_handlers_ = {navigator.Offset({"CompiledMethod"}, "_deopt_handler_begin"),
                                navigator.Offset({"CompiledMethod"}, "_deopt_mh_handler_begin")};
  }
  pc_entry_size_ = navigator.Size("PcDesc");
  pc_offset_ = navigator.Offset({"PcDesc"}, "_pc_offset");
  pc_scope_ = navigator.Offset({"PcDesc"}, "_scope_decode_offset");
}

void CodeCache::FindHeaps(Navigator& navigator) {
  const auto list = navigator.Static<Address>("CodeCache", "_heaps");
  const uint64_t count = navigator.Offset({"GrowableArrayBase", "GenericGrowableArray"}, "_len");
  const uint64_t items = navigator.Offset({"GrowableArray<int>"}, "_data");
  const uint64_t memory = navigator.Offset({"CodeHeap"}, "_memory");
  const uint64_t map = navigator.Offset({"CodeHeap"}, "_segmap");
  const uint64_t segment_bits = navigator.Offset({"CodeHeap"}, "_log2_segment_size");
  const uint64_t low = navigator.Offset({"VirtualSpace"}, "_low");
  const uint64_t high = navigator.Offset({"VirtualSpace"}, "_high_boundary");
  if (navigator.failed() || list == nullptr) return;
  for (int32_t i = 0; i < ReadAt<int32_t>(list, count); ++i) {
    const auto heap = ReadAt<Address>(ReadAt<Address>(list, items), i * sizeof(Address));
    heaps_.push_back({ReadAt<Address>(heap, memory + low), ReadAt<Address>(heap, memory + high),
                      ReadAt<Address>(heap, map + low), ReadAt<int32_t>(heap, segment_bits)});
  }
}

CodeCache::Blob CodeCache::Find(Address pc) const {
  const auto heap = std::ranges::find_if(
      heaps_, [&](const Heap& each) { return each.start <= pc && pc < each.end; });
  if (heap == heaps_.end()) return {};
  // The map has a byte for each segment: how far to go back towards the block's start.
  uint64_t segment = (pc - heap->start) >> heap->segment_bits;
  while (const auto back = ReadAt<uint8_t>(heap->segment_map, segment)) {
    if (back == kFreeSegment) return {};
    segment -= back;
  }
  const Address blob = heap->start + (segment << heap->segment_bits) + block_header_;
  const auto* name = ReadAt<const char*>(blob, name_);
  return {blob, name == nullptr ? Kind::kOther : KindOf(name), ReadAt<int32_t>(blob, frame_size_)};
}

CodeCache::Tables CodeCache::TablesOf(const Blob& compiled) const {
  const auto pointer = [&](uint64_t field) { return ReadAt<Address>(compiled.address, field); };
  const auto distance = [&](uint64_t field) { return ReadAt<int32_t>(compiled.address, field); };
  if (tables_apart_) {
    const Address data = pointer(immutable_data_);
    const Address methods = methods_apart_ ? pointer(mutable_data_) + distance(methods_)
                                           : compiled.address + distance(data_) +
                                                 ReadAt<uint16_t>(compiled.address, methods_);
    return {compiled.address + distance(code_), data + distance(first_pc_),
            data + distance(end_of_pcs_), data + distance(scopes_), methods};
  }
  return {pointer(code_), compiled.address + distance(first_pc_),
          compiled.address + distance(end_of_pcs_), pointer(scopes_),
          compiled.address + distance(methods_)};
}

bool CodeCache::IsDeoptimizationHandler(const Blob& compiled, Address pc) const {
  return std::ranges::any_of(deoptimization_handlers_, [&](uint64_t field) {
    return pc == (tables_apart_ ? compiled.address + ReadAt<int32_t>(compiled.address, field)
                                : ReadAt<Address>(compiled.address, field));
  });
}

std::optional<CodeCache::Scope> CodeCache::InnermostScope(const Blob& compiled, Address pc,
                                                          const void* sp) const {
  // A frame that is to be deoptimised returns to a handler, and keeps where it stood in a slot.
  if (IsDeoptimizationHandler(compiled, pc))
    pc = ReadAt<Address>(sp, ReadAt<int32_t>(compiled.address, saved_pc_));
  const Tables tables = TablesOf(compiled);
  const int64_t wanted = pc - tables.code;
  // The entries are in the order of their instructions.
  uint64_t low = 0;
  uint64_t high = (tables.end_of_pcs - tables.first_pc) / pc_entry_size_;
  while (low < high) {
    const uint64_t middle = (low + high) / 2;
    const Address entry = tables.first_pc + middle * pc_entry_size_;
    const auto offset = ReadAt<int32_t>(entry, pc_offset_);
    if (offset < wanted) {
      low = middle + 1;
    } else if (offset > wanted) {
      high = middle;
    } else {
      const auto index = ReadAt<uint32_t>(entry, pc_scope_);
      return index == 0 ? std::nullopt : std::optional(ScopeAt(compiled, index));
    }
  }
  return std::nullopt;
}

CodeCache::Scope CodeCache::ScopeAt(const Blob& compiled, uint32_t index) const {
  const Tables tables = TablesOf(compiled);
  Address next = tables.scopes + index;
  Scope scope;
  scope.caller = ReadNumber(next);
  // The method and the offset both count from 1. Offset 0 is the locking on a method's entry.
  const uint32_t method = ReadNumber(next);
  if (method != 0) scope.method = ReadAt<Address>(tables.methods, (method - 1) * sizeof(Address));
  scope.offset = std::max<int64_t>(int64_t{ReadNumber(next)} - 1, 0);
  return scope;
}

uint32_t CodeCache::ReadNumber(Address& next) const {
  uint32_t number = 0;
  for (int digit = 0; digit < kMostDigits; ++digit) {
    const uint32_t byte = ReadAt<uint8_t>(next++);
    number += (byte - lowest_digit_) << (digit * kDigitBits);
    if (byte < kFirstByteToGoOn) break;
  }
  return number;
}

}  // namespace startrail
