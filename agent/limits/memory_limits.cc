// Raises the JVM's limits on metaspace and compiled code, of which probes take their share.
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <string>

#include "agent/hotspot/vm/vm_flags.h"
#include "agent/limits/raised_limits.h"

namespace startrail {
namespace {

constexpr uint64_t kMegabyte = uint64_t{1} << 20;
// For the JDK's classes, which the archive of shared classes holds in an untraced run. It is a
// multiple of the alignment that the JVM wants.
constexpr uint64_t kUnsharedBytes = 64 * kMegabyte;
constexpr uint64_t kMetaspaceFactor = 3;
constexpr uint64_t kMaxClassSpace = 3072 * kMegabyte;
constexpr uint64_t kCodeFactor = 6;
constexpr uint64_t kMaxCodeCache = 2048 * kMegabyte;
constexpr std::array kCodeHeaps = {"NonNMethodCodeHeapSize", "ProfiledCodeHeapSize",
                                   "NonProfiledCodeHeapSize"};

void Raise(Session& session, std::string_view name, uint64_t factor, uint64_t more, uint64_t most) {
  const VmFlags flags(session.structs());
  const uint64_t old = flags.GetSize(name).value_or(most);
  if (old >= most || old > (most - more) / factor || old * factor + more == old) return;
  flags.OverrideSize(name, old * factor + more);
  session.recorder().Emit(RecordId::kFlagChanged, {name, std::to_string(old * factor + more)});
}

void RaiseCodeCache(Session& session) {
  const VmFlags flags(session.structs());
  uint64_t parts = 0;
  for (const char* heap : kCodeHeaps)
    parts += flags.IsSet(heap) ? flags.GetSize(heap).value_or(0) : 0;
  const uint64_t whole =
      std::max(parts, flags.GetSize("ReservedCodeCacheSize").value_or(kMaxCodeCache));
  // The JVM reserves all of it at once, and cannot start if that fails.
  rlimit address_space{};
  const bool limited =
      getrlimit(RLIMIT_AS, &address_space) != 0 || address_space.rlim_cur != RLIM_INFINITY;
  const uint64_t most = limited ? 256 * kMegabyte : kMaxCodeCache;
  const uint64_t factor = std::clamp<uint64_t>(most / whole, 1, kCodeFactor);
  Raise(session, "ReservedCodeCacheSize", factor, 0, kMaxCodeCache);
  for (const char* heap : kCodeHeaps) {
    if (flags.IsSet(heap)) Raise(session, heap, factor, 0, kMaxCodeCache);
  }
}

}  // namespace

void RaiseMemoryLimits(Session& session, bool has_probes) {
  const VmFlags flags(session.structs());
  if (flags.IsSet("MaxMetaspaceSize"))
    Raise(session, "MaxMetaspaceSize", has_probes ? kMetaspaceFactor : 1, kUnsharedBytes,
          uint64_t{1} << 48);
  if (flags.GetSize("CompressedClassSpaceSize") < 1024 * kMegabyte)
    Raise(session, "CompressedClassSpaceSize", 1, kUnsharedBytes, kMaxClassSpace);
  if (has_probes) RaiseCodeCache(session);
}

}  // namespace startrail
