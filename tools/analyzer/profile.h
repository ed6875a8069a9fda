// How often each thing happened in a trace, over all threads. Metrics are functions of this.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "proto/ids.h"

namespace startrail {

// An instruction of the original class file. The method is kNone where no traced code ran.
struct Site {
  MethodId method = MethodId::kNone;
  uint64_t offset = 0;

  bool operator<(const Site& other) const {
    return std::tie(method, offset) < std::tie(other.method, other.offset);
  }
};

struct MethodProfile {
  uint64_t entries = 0;
  uint64_t instructions = 0;
  // By index in Program::CodeOf(method)->instructions. Empty if none ran or the code is missing.
  std::vector<uint64_t> counts;
};

// Calls at one site, on one thread, after the class of the receiver changed from `from` to `to`.
struct ReceiverChange {
  ClassId from = ClassId::kNone;  // kNone for a thread's first call at the site
  ClassId to = ClassId::kNone;
  uint64_t changes = 0;
  uint64_t calls = 0;  // each change, and the calls that followed it with the same class
};

// The upper bounds, in bytes, of all size classes but the last.
inline constexpr std::array<uint64_t, 8> kObjectSizeBounds = {8, 16, 24, 32, 40, 72, 136, 392};

struct AllocationProfile {
  Site site;
  ClassId class_id = ClassId::kNone;
  uint64_t objects = 0;
  uint64_t bytes = 0;
  std::array<uint64_t, kObjectSizeBounds.size() + 1> objects_by_size{};
};

struct Profile {
  std::map<MethodId, MethodProfile> methods;
  // invokevirtual and invokeinterface, without the calls that a null receiver prevented.
  std::map<Site, std::vector<ReceiverChange>> call_sites;
  std::vector<AllocationProfile> allocations;
  std::map<Site, uint64_t> contended_locks;
  std::vector<ClassId> class_loads;
  uint64_t exits = 0;
};

}  // namespace startrail
