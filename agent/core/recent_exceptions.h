// The latest exceptions of one thread, by which a rethrow is told from a new throw.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "agent/jvm/jni.h"
#include "proto/records/ids.h"

namespace startrail {

class RecentExceptions {
 public:
  struct Seen {
    uint64_t number;  // no two exceptions of a run have the same
    bool is_new;
  };

  Seen Note(Jni jni, jobject exception, ClassId class_id) {
    for (size_t age = 1; age <= known_.size(); ++age) {
      const Known& known = known_[(count_ - age) % known_.size()];
      if (known.class_id == class_id && known.object != nullptr &&
          jni.IsSame(known.object, exception)) {
        return {known.number, false};
      }
    }
    static std::atomic<uint64_t> last_number = 0;
    Known& oldest = known_[count_++ % known_.size()];
    if (oldest.object != nullptr) jni.DeleteWeak(oldest.object);
    oldest = {jni.NewWeak(exception), class_id, ++last_number};
    return {oldest.number, true};
  }

  void Clear(Jni jni) {
    for (const Known& known : known_) {
      if (known.object != nullptr) jni.DeleteWeak(known.object);
    }
    known_ = {};
  }

 private:
  struct Known {
    jweak object = nullptr;
    ClassId class_id = ClassId::kNone;
    uint64_t number = 0;
  };

  std::array<Known, 16> known_ = {};
  size_t count_ = 0;
};

}  // namespace startrail
