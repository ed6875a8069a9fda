// The graph's time, which counts ticks, and the coarser and finer units that are made from it.
#pragma once

#include <algorithm>
#include <cstdint>

namespace startrail {

// The time whose low half a clock word has, in a block that was packed at `latest`.
constexpr uint64_t WholeTime(uint32_t low, uint64_t latest) {
  return latest - static_cast<uint32_t>(latest - low);
}

// The objects of an epoch fit in a processor's cache. A graph's time has so many bits.
using Epoch = uint32_t;
inline constexpr int kEpochBits = 14;
inline constexpr int kTimeBits = 36;
inline constexpr Epoch kLastEpoch = (1 << (kTimeBits - kEpochBits)) - 1;
constexpr Epoch EpochOf(uint64_t time) {
  return std::min<uint64_t>(time >> kEpochBits, kLastEpoch);
}

// A time, and how many instances have reached Object's constructor since it began. One that the JVM
// has made is counted there, and without a tick.
using Instant = uint64_t;
inline constexpr int kBirthBits = 6;
constexpr Instant InstantOf(uint64_t time) { return time << kBirthBits; }
constexpr uint64_t TimeOf(Instant instant) { return instant >> kBirthBits; }
constexpr Instant AfterBirth(Instant instant) {
  return std::min(instant + 1, InstantOf(TimeOf(instant) + 1) - 1);
}

}  // namespace startrail
