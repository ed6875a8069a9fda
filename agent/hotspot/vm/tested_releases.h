// The releases that the tests run on. This decides only what no table tells and no trial could show
// safely: the layout of frames, and one bit of a method's status. A trace is exact without those.
#pragma once

namespace startrail {

inline constexpr int kNewestTestedRelease = 25;

constexpr bool IsTested(int release) {
  return release == 11 || release == 17 || (release >= 20 && release <= kNewestTestedRelease);
}

}  // namespace startrail
