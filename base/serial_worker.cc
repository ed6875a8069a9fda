#include "base/serial_worker.h"

#include <utility>

namespace startrail {

SerialWorker::~SerialWorker() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_task_.notify_one();
  thread_.join();
}

uint64_t SerialWorker::Add(std::function<void()> task) {
  if (!thread_.joinable()) thread_ = std::thread(&SerialWorker::Run, this);
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  has_task_.notify_one();
  return ++added_;
}

uint64_t SerialWorker::Backlog() {
  const std::lock_guard lock(mutex_);
  return added_ - done_;
}

void SerialWorker::WaitFor(uint64_t task) {
  std::unique_lock lock(mutex_);
  awaited_ = task;
  has_done_.wait(lock, [&] { return done_ >= task || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void SerialWorker::Run() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_task_.wait(lock, [&] { return !tasks_.empty() || stopping_; });
    if (stopping_) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    try {
      std::exchange(task, nullptr)();
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      return has_done_.notify_one();
    }
    lock.lock();
    if (++done_ == awaited_) has_done_.notify_one();
  }
}

}  // namespace startrail
