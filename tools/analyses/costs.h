// What a stretch of a run cost, in each of the measures that a profile can go by.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "proto/records/schema.h"
#include "tools/analyzer/model/needs.h"

namespace startrail {

struct Costs {
  uint64_t calls = 0;
  uint64_t bytecodes = 0;
  uint64_t objects = 0;
  uint64_t bytes = 0;          // allocated
  uint64_t nanos = 0;          // by the wall clock
  uint64_t outside_calls = 0;  // of methods that the profile's space leaves out

  bool operator==(const Costs& other) const = default;
  Costs& operator+=(const Costs& other) {
    calls += other.calls;
    bytecodes += other.bytecodes;
    objects += other.objects;
    bytes += other.bytes;
    nanos += other.nanos;
    outside_calls += other.outside_calls;
    return *this;
  }
  Costs operator*(uint64_t times) const {
    return {calls * times, bytecodes * times, objects * times,
            bytes * times, nanos * times,     outside_calls * times};
  }
  Costs operator-(const Costs& other) const {
    return {calls - other.calls, bytecodes - other.bytecodes, objects - other.objects,
            bytes - other.bytes, nanos - other.nanos,         outside_calls - other.outside_calls};
  }
};

struct Measure {
  std::string_view name;  // as --by takes it
  std::string_view unit;  // as in "12 bytecodes"
  uint64_t Costs::*member;

  uint64_t Of(const Costs& costs) const { return costs.*member; }
  bool operator==(const Measure& other) const { return member == other.member; }
};

inline constexpr Measure kByCalls{"calls", "calls", &Costs::calls};
inline constexpr Measure kByBytecodes{"bytecodes", "bytecodes", &Costs::bytecodes};
inline constexpr Measure kByObjects{"objects", "objects", &Costs::objects};
inline constexpr Measure kByAllocation{"allocation", "bytes", &Costs::bytes};
inline constexpr Measure kByTime{"time", "nanoseconds", &Costs::nanos};
// No choice of --by. Only the call graph counts it.
inline constexpr Measure kByOutsideCalls{"outside_calls", "outside_calls", &Costs::outside_calls};
// The first of these that a trace has is its default.
inline constexpr std::array kMeasures = {kByTime, kByBytecodes, kByCalls, kByAllocation,
                                         kByObjects};

// What to record for a profile by the measure, with call stacks.
std::vector<Need> EventsOf(const Measure& measure);

// These fail with the lines to add to the spec.
absl::Status CheckMeasure(const Schema& schema, const Measure& measure, Question question = {});
absl::Status CheckCallStacks(const Schema& schema);
// For a result of UnmetNeeds.
absl::Status RefuseIfUnmet(const std::string& unmet);

}  // namespace startrail
