// Tells objects apart during FollowReferences without tagging them.
//
// A tag costs a table entry and a weak handle, which make a walk 3 to 10 times slower and burden
// every later collection. But HotSpot keeps the object's address right beside the tag that a
// callback is handed, and no object moves during a walk.
#pragma once

#include <cstdint>

#include "agent/jvm/jvmti.h"

namespace startrail {

// Tries the two functions below on objects whose addresses are known. If it fails, use tags.
bool WalkShowsAddresses(Jvmti jvmti, Jni jni);

inline uint64_t WalkedAddress(const jlong* tag) { return tag[-2]; }

inline uint64_t ReferrerAddress(const jlong* tag, const jlong* referrer_tag) {
  return referrer_tag == tag ? WalkedAddress(tag) : referrer_tag[-1];
}

}  // namespace startrail
