// Where HotSpot keeps things in its frames on x86-64. The JVM's tables do not say.
#pragma once

#include "agent/hotspot/vm/navigator.h"

namespace startrail {

namespace frame_slot {
// In words from the frame pointer of an interpreted frame,
inline constexpr int kCallersFp = 0;
inline constexpr int kReturnAddress = 1;
inline constexpr int kCallersSp = -1;
inline constexpr int kMethod = -3;
inline constexpr int kInstruction = -8;
// of the stub through which the JVM calls Java code,
inline constexpr int kCallWrapper = -6;
// and from the stack pointer of any frame that has made a call.
inline constexpr int kPushedPc = -1;
inline constexpr int kPushedFp = -2;
}  // namespace frame_slot

inline const Address* AsWords(Address address) { return reinterpret_cast<const Address*>(address); }

}  // namespace startrail
