// Most branches always go one way, and most sites see one class. A segment's summary leaves those
// out, and so has to hear when one first varies.
#pragma once

#include <cstdint>
#include <vector>

namespace startrail {

class Watchers {
 public:
  static constexpr uint64_t kStale = 0;
  static constexpr uint64_t kEverything = UINT64_MAX;

  // `stamp` becomes kStale when any of the bits varies.
  void Add(uint64_t& stamp, uint64_t bits = kEverything) { watchers_.push_back({&stamp, bits}); }
  void Alert(uint64_t bits = kEverything) {
    for (Watcher& watcher : watchers_) {
      if ((watcher.bits & bits) != 0) *watcher.stamp = kStale;
      watcher.bits &= ~bits;
    }
    if (std::erase_if(watchers_, [](const Watcher& watcher) { return watcher.bits == 0; }) != 0) {
      watchers_.shrink_to_fit();
    }
  }

 private:
  struct Watcher {
    uint64_t* stamp;
    uint64_t bits;
  };
  std::vector<Watcher> watchers_;
};

}  // namespace startrail
