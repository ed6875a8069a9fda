// Threads that have ended and classes that are unloaded, on their way to being forgotten.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "proto/flow/flow.h"
#include "proto/records/catalogue.h"

namespace startrail {

struct Retired {
  struct Method {
    MethodId id = MethodId::kNone;
    Token first_token = 0;
    uint32_t tokens = 0;
    uint32_t first_site = 0;  // in the object graph
    uint32_t sites = 0;
  };

  RecordId entity = RecordId::kThread;
  uint64_t id = 0;
  std::vector<Method> methods = {};  // of a class
};

class Retirements {
 public:
  void Add(uint64_t time, Retired retired) {
    const std::lock_guard lock(mutex_);
    waiting_.emplace_back(time, std::move(retired));
  }

  // All that was logged up to `time` must have been written.
  std::vector<Retired> TakeDue(uint64_t time) {
    const std::lock_guard lock(mutex_);
    std::vector<Retired> due;
    for (; !waiting_.empty() && waiting_.front().first + kGrace <= time; waiting_.pop_front()) {
      due.push_back(std::move(waiting_.front().second));
    }
    return due;
  }

 private:
  // For records that are still being put together, such as a dump of the threads.
  static constexpr uint64_t kGrace = 1'000'000'000;

  std::mutex mutex_;
  std::deque<std::pair<uint64_t, Retired>> waiting_;
};

}  // namespace startrail
