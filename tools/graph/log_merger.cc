#include "tools/graph/log_merger.h"

#include <algorithm>
#include <functional>

namespace startrail {
namespace {

// A thread that has taken a tick may lose its core before it stores the word. The logs are
// collected up to a hundred times a second.
constexpr int kMostRoundsToWait = 300;

}  // namespace

void LogMerger::AddBlock(GraphItem block) {
  std::unique_ptr<Log>& log = logs_[block.log];
  if (log == nullptr) log = std::make_unique<Log>();
  log->number = block.log;
  log->blocks.push_back(std::move(block));
  if (!log->waits) Queue(*log);
}

void LogMerger::EndLog(uint64_t log) {
  const auto found = logs_.find(log);
  if (found == logs_.end()) return;
  found->second->ended = true;
  if (!found->second->waits) logs_.erase(found);
}

void LogMerger::Queue(Log& log) {
  GraphTurn& turn = log.turn;
  while (true) {
    for (; turn.next < turn.end && turn.next->kind() == GraphKind::kClock; ++turn.next)
      turn.time = WholeTime(turn.next->value, turn.latest);
    if (turn.next < turn.end) break;
    if (!log.words.empty()) graph_.Recycle(std::exchange(log.words, {}));
    if (log.blocks.empty()) {
      log.waits = false;
      turn.next = turn.end = nullptr;
      if (log.ended) logs_.erase(log.number);
      return;
    }
    GraphItem& block = log.blocks.front();
    log.words = std::move(block.words);
    const size_t count = log.words.size() - kMostOperands;
    turn = {block.thread, log.words.data(), log.words.data() + count, turn.time, block.time};
    log.blocks.pop_front();
  }
  log.waits = true;
  queue_.emplace_back(2 * turn.time + (Ticks(turn.next->kind()) ? 1 : 0), &log);
  std::ranges::push_heap(queue_, std::greater(), &Queued::first);
}

bool LogMerger::PlayQueue(uint64_t limit, bool skips_missing, Play play) {
  while (!queue_.empty()) {
    const auto [place, log] = queue_.front();
    const uint64_t time = place / 2;
    if (time > limit || (time == limit && place % 2 != 0)) return false;
    if (time > now_) {
      if (!skips_missing) return true;
      missing_ticks_ += time - std::exchange(now_, time);
    }
    std::ranges::pop_heap(queue_, std::greater(), &Queued::first);
    queue_.pop_back();
    // Its first event is played in any case, as it is the earliest.
    log->turn.tick_limit =
        std::max(std::min(limit, queue_.empty() ? limit : queue_.front().first / 2),
                 place % 2 != 0 ? time + 1 : 0);
    play(log->turn, now_);
    Queue(*log);
  }
  return false;
}

bool LogMerger::PlayUpTo(uint64_t time, Play play) {
  const uint64_t before = now_;
  const bool waits = PlayQueue(time, /*skips_missing=*/false, play);
  if (!waits || now_ != before) {
    rounds_waited_ = 0;
  } else if (++rounds_waited_ == kMostRoundsToWait) {
    SkipTo(time, play);
    rounds_waited_ = 0;
  }
  return !waits;
}

// What is missing now was still to be stored when the trace ended, by a thread that ran on.
void LogMerger::PlayAll(Play play) {
  const uint64_t missing = missing_ticks_;
  SkipTo(UINT64_MAX, play);
  missing_ticks_ = missing;
}

}  // namespace startrail
