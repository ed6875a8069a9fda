#include "agent/hotspot/stack/stack_bangs.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "agent/hotspot/stack/frame_layout.h"

namespace startrail {
namespace {

// mov [rsp + distance], eax
constexpr std::array<char, 3> kBang = {'\x89', '\x84', '\x24'};
constexpr ptrdiff_t kFarthestBang = 1 << 20;

}  // namespace

std::optional<StackBangs> StackBangs::Find(const VmStructs& structs, int java_version) {
  Navigator navigator(structs);
  StackBangs bangs(navigator, java_version);
  return navigator.failed() ? std::nullopt : std::optional(std::move(bangs));
}

std::optional<StackBangs::Bang> StackBangs::Read(Address fault, Address pc, Address sp,
                                                 Address fp) const {
  // A wild jump leaves no instruction to read, and is not that near the stack.
  if (fault >= sp || sp - fault > kFarthestBang || fault == pc) return std::nullopt;
  if (std::mismatch(kBang.begin(), kBang.end(), pc).first != kBang.end()) return std::nullopt;
  const CodeCache::Blob blob = code_.Find(pc);
  if (blob.kind == CodeCache::Kind::kOther) return std::nullopt;
  // The interpreter has built the frame by then.
  const Address method = blob.kind == CodeCache::Kind::kInterpreter
                             ? AsWords(fp)[frame_slot::kMethod]
                             : code_.MethodOf(blob);
  return Bang{methods_.ClassNameOf(method), methods_.CodeOf(method).empty()};
}

}  // namespace startrail
