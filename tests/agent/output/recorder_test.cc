#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <latch>
#include <thread>

#include "tests/agent/output/recorder_fixture.h"

namespace startrail {
namespace {

using RecorderTest = RecorderFixture;

TEST_F(RecorderTest, RecordsAndInjectedWordsKeepTheirPlacesAcrossBuffers) {
  const std::unique_ptr<Recorder> recorder = Open();
  Probe probe(recorder->OpenLog(ThreadId{1}));
  Strings expected;
  uint32_t words = 0;
  for (int i = 0; i < 3000; ++i) {
    for (int j = 0; j < i % 100; ++j) probe.Store(++words);
    if (i % 3 == 0) probe.log()->Inject(++words);
    if (i % 500 == 0) recorder->CollectLogs();
    probe.log()->Emit(RecordId::kThreadEnd, {i});
    expected.push_back(std::to_string(words) + ":ThreadEnd(" + std::to_string(i) + ")");
  }
  recorder->CloseLog(probe.log());
  recorder->Finish();
  TraceContents trace = ReadContents(path_);
  ExpectCount(trace, words);
  EXPECT_EQ(trace.threads[1].records, expected);
}

// As an unchecked probe would, with a test in place of its fault. Now and then native code appends,
// and a checked probe stores, as when the agent changes from one kind to the other.
TEST_F(RecorderTest, RingKeepsWordsAndRecordsInOrderOverManyLaps) {
  const std::unique_ptr<Recorder> recorder = Open();
  ASSERT_TRUE(recorder->rings().Reserve().ok());
  ThreadLog* log = recorder->OpenLog(ThreadId{1});
  uint32_t* const ring = log->Append({}).cursor;
  uint32_t words = 0;
  Strings expected;
  for (uint32_t step = 0, slot = 0; step < 40 * Rings::kWords; ++step) {
    const auto address = reinterpret_cast<uintptr_t>(ring + slot);
    ASSERT_EQ(log->IsGuardSlot(address), slot == Rings::kWords - 1);
    ASSERT_EQ(recorder->rings().IsGuard(address), slot == Rings::kWords - 1);
    const uint32_t word = ++words;
    const uint32_t next = (slot + 1) % Rings::kWords;
    if (step % 3 == 0) {
      ASSERT_EQ(log->Append({&word, 1}).cursor, ring + next);
    } else if (log->IsGuardSlot(address)) {
      log->EndLap(word);
    } else {
      std::atomic_ref(ring[slot]).store(word, std::memory_order_release);
    }
    slot = next;
    if (step % 20'011 == 0) recorder->CollectLogs();
    if (step % (Rings::kWords - 1) != 0) continue;
    log->Emit(RecordId::kThreadEnd, {step});
    expected.push_back(std::to_string(words) + ":ThreadEnd(" + std::to_string(step) + ")");
  }
  recorder->CloseLog(log);
  EXPECT_EQ(recorder->rings().in_use(), 0);
  recorder->Finish();
  TraceContents trace = ReadContents(path_);
  ExpectCount(trace, words);
  EXPECT_EQ(trace.threads[1].records, expected);
}

TEST_F(RecorderTest, LogWithoutARingOffersNoWindowUntilProbesCheck) {
  const std::unique_ptr<Recorder> recorder = Open();
  ASSERT_TRUE(recorder->rings().Reserve().ok());
  while (recorder->rings().Take() != nullptr) {
  }
  Probe probe(recorder->OpenLog(ThreadId{1}));
  probe.Count(5000);
  EXPECT_EQ(probe.log()->Append({}).cursor, nullptr);
  recorder->rings().StopRequiring();
  EXPECT_NE(probe.log()->Append({}).cursor, nullptr);
  probe.Count(5000);
  recorder->Finish();
  ExpectCount(ReadContents(path_), 10'000);
}

TEST_F(RecorderTest, WindowHasRoomForTheLongestProbe) {
  const std::unique_ptr<Recorder> recorder = Open();
  ThreadLog* log = recorder->OpenLog(ThreadId{1});
  uint32_t words = 0;
  for (int round = 0; round < 20; ++round) {
    Words appended(round);
    for (uint32_t& word : appended) word = ++words;
    ThreadLog::Window window = log->Append(appended);
    while (window.cursor < window.limit) {
      for (int i = 0; i < ThreadLog::kMaxProbeWords; ++i) StoreWord(window, ++words);
    }
  }
  recorder->Finish();
  ExpectCount(ReadContents(path_), words);
}

TEST_F(RecorderTest, VirtualThreadStaysInOrderAcrossLogs) {
  const std::unique_ptr<Recorder> recorder = Open();
  std::array carriers{Probe(recorder->OpenLog(ThreadId{2})), Probe(recorder->OpenLog(ThreadId{3}))};
  uint32_t words = 0;
  for (uint64_t mount = 0; mount < 1000; ++mount) {
    Probe& carrier = carriers[mount % 2];
    carrier.log()->SwitchTo(ThreadId{1});
    for (int i = 0; i < 3; ++i) carrier.Store(++words);
    carrier.log()->SwitchTo(ThreadId{2 + mount % 2});
    carrier.Count(mount % 2 == 0 ? 1 : 500);  // so that one buffer fills long before the other
  }
  recorder->Finish();
  TraceContents trace = ReadContents(path_);
  ExpectCount(trace, 3000);
  EXPECT_EQ(trace.threads[2].words.size(), 500);
  EXPECT_EQ(trace.threads[3].words.size(), 250'000);
}

TEST_F(RecorderTest, FinishLeavesAWholeTraceWhileThreadsSpin) {
  const std::unique_ptr<Recorder> recorder = Open();
  std::latch started(3);
  std::vector<std::jthread> threads;
  for (uint64_t id = 1; id <= 3; ++id) {
    threads.emplace_back([&, id] {
      Probe probe(recorder->OpenLog(ThreadId{id}));
      probe.Count(100'000);
      started.count_down();
      while (recorder->active()) probe.Count(100);
      probe.Count(300'000);
      probe.log()->Emit(RecordId::kThreadEnd, {0});
    });
  }
  started.wait();
  recorder->Finish();
  threads.clear();
  TraceContents trace = ReadContents(path_);
  EXPECT_TRUE(trace.whole()) << trace.problems;
  for (uint64_t id = 1; id <= 3; ++id) {
    EXPECT_GE(trace.threads[id].words.size(), 100'000);
    EXPECT_TRUE(CountsUp(trace.threads[id].words));
    EXPECT_TRUE(trace.threads[id].records.empty());
  }
}

TEST_F(RecorderTest, QuietThreadReachesALiveReader) {
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  options_.destination = "fd:" + std::to_string(pipe_ends[1]);
  const std::unique_ptr<Recorder> recorder = Open();
  Probe probe(recorder->OpenLog(ThreadId{1}));
  const auto reader = TraceReader::OpenDescriptor(pipe_ends[0], "pipe").value();
  for (uint32_t word = 1; word <= 3; ++word) {
    probe.Count(1);
    const std::span<const uint32_t> words = std::get<Chunk>(*reader->Next()).words;
    EXPECT_EQ(Words(words.begin(), words.end()), Words{word});
  }
  recorder->Finish();
}

TEST_F(RecorderTest, MemoryStaysBoundedWithManyBusyThreadsAndLargeRecords) {
  constexpr int kThreads = 400;
  constexpr size_t kWords = 150'000;  // enough to ask for the largest buffer
  const std::unique_ptr<Recorder> recorder = Open();
  std::latch all_hold_buffers(kThreads);
  std::vector<std::jthread> threads;
  for (uint64_t id = 1; id <= kThreads; ++id) {
    threads.emplace_back([&, id] {
      ThreadLog* log = recorder->OpenLog(ThreadId{id});
      for (size_t words = 0; words < kWords;) {
        const ThreadLog::Window window = log->Append({});
        std::fill(window.cursor, window.limit, 1);
        words += window.limit - window.cursor;
      }
      all_hold_buffers.arrive_and_wait();
    });
  }
  const std::string megabyte(1 << 20, 'x');
  for (int i = 0; i < 200; ++i) recorder->Emit(RecordId::kMonitorDump, {0, 0, megabyte, 0, ""});
  threads.clear();
  recorder->Finish();
  const auto reader = TraceReader::Open(path_).value();
  while (reader->Next() != nullptr) {
  }
  const TraceFooter footer = reader->summary().footer.value();
  EXPECT_GE(footer.words, kThreads * kWords);
  EXPECT_EQ(footer.entries, 200);
  EXPECT_GT(footer.peak_buffer_bytes, kThreads * 4096);
  EXPECT_LT(footer.peak_buffer_bytes, 64'000'000);
}

TEST_F(RecorderTest, RecordOverTheLimitIsReportedAsLost) {
  Open()->Emit(RecordId::kMonitorDump, {0, 0, std::string(128 << 20, 'x'), 0, ""});
  EXPECT_EQ(ReadContents(path_).threads[0].records,
            Strings{"0:Lost(too-large,MonitorDump record over the limit of 127 MiB,1)"});
}

}  // namespace
}  // namespace startrail
