// A thread that runs tasks in the order in which they were added. All calls come from one thread.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace startrail {

class SerialWorker {
 public:
  SerialWorker() = default;
  // Drops the tasks that have not begun.
  ~SerialWorker();

  // Gives the task's number, from 1. The thread starts with the first.
  uint64_t Add(std::function<void()> task);
  // How many tasks are yet to end.
  uint64_t Backlog();
  bool HasDone(uint64_t task) { return added_ - Backlog() >= task; }
  // These throw what a task threw.
  void WaitFor(uint64_t task);
  void Wait(uint64_t backlog = 0) { WaitFor(added_ > backlog ? added_ - backlog : 0); }

 private:
  void Run();

  uint64_t added_ = 0;
  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable has_done_;
  std::deque<std::function<void()>> tasks_;
  uint64_t done_ = 0;
  uint64_t awaited_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace startrail
