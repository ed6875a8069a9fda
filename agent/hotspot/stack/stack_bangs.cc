#include "agent/hotspot/stack/stack_bangs.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "agent/hotspot/stack/frame_layout.h"
#include "agent/hotspot/vm/tested_releases.h"
#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {
namespace {

// mov [rsp + distance], eax
constexpr std::array<char, 3> kBang = {'\x89', '\x84', '\x24'};
constexpr size_t kPage = 4096;
constexpr ptrdiff_t kFarthestBang = 1 << 20;

}  // namespace

StackBangs::StackBangs(Navigator& navigator, int java_version)
    : code_(navigator, java_version),
      methods_(navigator),
      stack_top_(navigator.Offset({"JavaThread", "Thread"}, "_stack_base")),
      stack_size_(navigator.Offset({"JavaThread", "Thread"}, "_stack_size")),
      fatal_bytes_(VmFlags(navigator.structs()).GetSmallNumber("StackRedPages").value_or(1) *
                   kPage) {}

std::optional<StackBangs> StackBangs::Find(const VmStructs& structs, int java_version) {
  if (java_version > kNewestTestedRelease) return std::nullopt;
  Navigator navigator(structs);
  StackBangs bangs(navigator, java_version);
  return navigator.failed() ? std::nullopt : std::optional(std::move(bangs));
}

std::optional<StackBangs::Bang> StackBangs::Read(const Fault& fault) const {
  const auto [address, pc, sp, fp, thread] = fault;
  // A wild jump leaves no instruction to read, and is not that near the stack.
  if (address >= sp || sp - address > kFarthestBang || address == pc) return std::nullopt;
  if (std::mismatch(kBang.begin(), kBang.end(), pc).first != kBang.end()) return std::nullopt;
  const CodeCache::Blob blob = code_.Find(pc);
  if (blob.kind == CodeCache::Kind::kOther) return std::nullopt;
  // The interpreter has built the frame by then.
  const Address method = blob.kind == CodeCache::Kind::kInterpreter
                             ? AsWords(fp)[frame_slot::kMethod]
                             : code_.MethodOf(blob);
  const Address end = ReadAt<Address>(thread, stack_top_) - ReadAt<size_t>(thread, stack_size_);
  return Bang{methods_.ClassNameOf(method), methods_.CodeOf(method).empty(),
              address >= end + fatal_bytes_ + kPage};
}

}  // namespace startrail
