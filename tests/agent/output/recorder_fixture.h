// Opens recorders, and stores words as probes do.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <string>

#include "agent/output/recorder.h"
#include "tests/proto/trace_contents.h"

namespace startrail {

using Strings = std::vector<std::string>;
using Words = std::vector<uint32_t>;

// The writer may be reading the buffer.
inline void StoreWord(ThreadLog::Window& window, uint32_t word) {
  std::atomic_ref(*window.cursor++).store(word, std::memory_order_release);
}

class Probe {
 public:
  explicit Probe(ThreadLog* log) : log_(log) {}

  void Store(uint32_t word) {
    if (window_.cursor < window_.limit) {
      StoreWord(window_, word);
    } else {
      window_ = log_->Append({&word, 1});
    }
  }
  // Stores 1, 2, 3, ... and goes on from there in the next call.
  void Count(size_t words) {
    for (size_t i = 0; i < words; ++i) Store(++count_);
  }
  ThreadLog* log() const { return log_; }

 private:
  ThreadLog* log_;
  ThreadLog::Window window_{};
  uint32_t count_ = 0;
};

inline bool CountsUp(const Words& words) {
  const uint32_t* data = words.data();
  for (size_t i = 0, size = words.size(); i < size; ++i) {
    if (data[i] != i + 1) return false;
  }
  return true;
}

class RecorderFixture : public testing::Test {
 protected:
  RecorderFixture() { options_.destination = path_; }

  std::unique_ptr<Recorder> Open() {
    return Recorder::Open(options_, schema_, {}, window_).value();
  }
  std::string OpenError() {
    return std::string(Recorder::Open(options_, schema_, {}).status().message());
  }
  // A whole run, in which thread 1 counts up.
  void RecordCount(size_t words) {
    const std::unique_ptr<Recorder> recorder = Open();
    Probe(recorder->OpenLog(ThreadId{1})).Count(words);
  }
  static void ExpectCount(TraceContents trace, size_t words) {
    EXPECT_TRUE(trace.whole()) << trace.problems;
    EXPECT_EQ(trace.threads[1].words.size(), words);
    EXPECT_TRUE(CountsUp(trace.threads[1].words));
  }

  ScratchFolder folder_;
  std::string path_ = folder_ / "run.trail";
  OutputOptions options_;
  Schema schema_ = FullSchema();
  Window window_;
};

}  // namespace startrail
