// How often each thing happened in a trace, over all threads. Metrics are functions of this.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "proto/records/ids.h"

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

  uint64_t depth_sum = 0;  // of the stack at each entry, with the new frame
  uint64_t deepest = 0;
  uint64_t branches = 0;  // conditional ones whose outcome the trace shows
  uint64_t branches_taken = 0;
  uint64_t branches_changed = 0;  // from the outcome that they last had on their thread
  uint64_t exceptions = 0;        // thrown here, and not just passing through
};

// How often, at one site and on one thread, the class of the receiver went from `from` to `to`.
struct ReceiverChange {
  ClassId from = ClassId::kNone;  // kNone for a thread's first call at the site
  ClassId to = ClassId::kNone;
  uint64_t changes = 0;
  uint64_t calls = 0;  // all with class `to`, in the row whose `from` is kNone; else 0
};

// The upper bounds, in bytes, of all size classes but the last.
inline constexpr std::array<uint64_t, 8> kObjectSizeBounds = {8, 16, 24, 32, 40, 72, 136, 392};

struct AllocationProfile {
  Site site;
  ClassId class_id = ClassId::kNone;
  uint64_t objects = 0;
  uint64_t bytes = 0;
  std::array<uint64_t, kObjectSizeBounds.size() + 1> objects_by_size{};
  std::map<uint64_t, uint64_t> sizes = {};  // the number of objects of each

  void AddObjects(uint64_t size, uint64_t count);
};

struct ThreadProfile {
  uint64_t app_instructions = 0;
  uint64_t lib_instructions = 0;
};

// The upper bounds, in bytes allocated, of all lifetime classes but the last.
inline constexpr std::array<uint64_t, 5> kLifetimeBounds = {1U << 16, 1U << 20, 1U << 23, 1U << 26,
                                                            1U << 29};

struct DeathProfile {
  std::array<uint64_t, kLifetimeBounds.size() + 1> deaths{};
  double lifetime_sum = 0;  // outgrows 64 bits in a long run
  double drag_sum = 0;      // only in the object graph
};

// As the collector finds them.
struct LifetimeProfile : DeathProfile {
  uint64_t met_collection = 0;  // objects, at their first
  uint64_t survived = 0;
  std::optional<uint64_t> live_bytes;  // the most that a collection left
};

struct Profile {
  std::map<MethodId, MethodProfile> methods;
  // invokevirtual and invokeinterface, without the calls that a null receiver prevented.
  std::map<Site, std::vector<ReceiverChange>> call_sites;
  std::vector<AllocationProfile> allocations;
  std::map<Site, uint64_t> contended_locks;
  std::vector<ClassId> class_loads;
  uint64_t exits = 0;
  std::map<ThreadId, ThreadProfile> threads;  // those that ran an instruction

  // The rest is filled in by transformers.
  uint64_t threads_started = 0;
  uint64_t most_threads_alive = 0;
  std::array<LifetimeProfile, 3> lifetimes{};   // by Space
  std::array<DeathProfile, 3> exact_lifetimes;  // the last interval has those of the whole run

  // Merges in other threads, or a later interval. Sorts the allocations and the receiver changes,
  // so that the sum does not show how the work was divided.
  void Add(const Profile& other);
};

}  // namespace startrail
