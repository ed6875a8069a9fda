// Hands requests for dumps to the one thread that takes them. Knows no JVM.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace startrail {

class DumpQueue {
 public:
  static constexpr size_t kMaxPosted = 8;

  // Never waits for a dump, so it is safe during a collection. False if kMaxPosted are waiting.
  bool Post(const char* trigger);
  // Returns once its dump is taken, or false after Close.
  bool Run(const char* trigger);
  // Returns once the dumps asked for so far are taken.
  void Drain();
  // Ignores later requests, and drains.
  void Close();

  // The dumping thread's loop, which ends after Close.
  void Serve(const std::function<void(const char* trigger)>& dump);

 private:
  void Drain(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<const char*> triggers_;  // the first is being taken
  uint64_t taken_ = 0;
  bool closed_ = false;
};

}  // namespace startrail
