#include "agent/heap/dump_queue.h"

namespace startrail {

bool DumpQueue::Post(const char* trigger) {
  const std::lock_guard lock(mutex_);
  if (closed_) return true;
  if (triggers_.size() >= kMaxPosted) return false;
  triggers_.push_back(trigger);
  changed_.notify_all();
  return true;
}

bool DumpQueue::Run(const char* trigger) {
  std::unique_lock lock(mutex_);
  if (closed_) return false;
  triggers_.push_back(trigger);
  Drain(lock);
  return true;
}

void DumpQueue::Drain() {
  std::unique_lock lock(mutex_);
  Drain(lock);
}

void DumpQueue::Close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  Drain(lock);
}

void DumpQueue::Drain(std::unique_lock<std::mutex>& lock) {
  changed_.notify_all();
  const uint64_t goal = taken_ + triggers_.size();
  changed_.wait(lock, [&] { return taken_ >= goal; });
}

void DumpQueue::Serve(const std::function<void(const char*)>& dump) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closed_ || !triggers_.empty(); });
    if (triggers_.empty()) return;
    const char* trigger = triggers_.front();
    lock.unlock();
    dump(trigger);
    lock.lock();
    triggers_.pop_front();
    ++taken_;
    changed_.notify_all();
  }
}

}  // namespace startrail
