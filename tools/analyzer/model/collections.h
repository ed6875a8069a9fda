// Tells collections from pauses. A concurrent cycle has several pauses, and frees its objects some
// time after one of them; taking each for a collection would make survivors of all its garbage.
//
// A cohort is the objects born between two pauses, and its number is that of the pauses before.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "proto/container/trace.h"

namespace startrail {

class Collections {
 public:
  // The cohorts below these have outlived a collection: before the latest frees, and after them.
  struct Survival {
    uint32_t before = 0;
    uint32_t after = 0;
  };

  uint32_t cohort() const { return pauses_; }

  void OnFree(uint32_t cohort) {
    if (cohort < pauses_) freed_below_ = std::max(freed_below_, cohort + 1);
  }

  // Takes a GCFinish. ZGC's minor cycles are `young` too, but free nothing in their pauses.
  void OnPauseEnd(const Record& record) {
    const std::string_view kind = record.Get("kind").bytes;
    const uint64_t used = record.Get("used_before").number;
    if (kind.empty() && (used == 0 || !record.type->FindField("kind")))
      return;  // the trace does not tell
    const bool freed_none = used != 0 && used == record.Get("used_object_space").number;
    is_whole_collection_ = kind.ends_with("full") || (kind == "young" && !freed_none);
  }

  // Both judge the frees since the last pause.
  Survival OnPauseStart() {
    const Survival survival = Judge();
    ++pauses_;
    is_whole_collection_ = true;
    return survival;
  }
  Survival OnEnd() { return {Judge().before, examined_}; }

 private:
  // A cycle shows itself by freeing an object that no collection had met. Until then, frees may
  // be the rest of the last cycle's.
  Survival Judge() {
    const uint32_t reached = is_whole_collection_ ? pauses_ : freed_below_;
    if (reached > examined_) {
      survived_ = examined_;
      examined_ = reached;
    }
    const uint32_t before = survived_;
    if (is_whole_collection_) survived_ = examined_;
    return {before, survived_};
  }

  uint32_t pauses_ = 0;
  bool is_whole_collection_ = false;  // of the latest pause
  // Each of these is a number of cohorts.
  uint32_t freed_below_ = 0;
  uint32_t examined_ = 0;
  uint32_t survived_ = 0;
};

}  // namespace startrail
