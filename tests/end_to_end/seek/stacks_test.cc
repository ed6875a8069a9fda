// The stacks that seeking finds must be those of a plain replay from the start.
#include "tools/walk/stacks.h"

#include <filesystem>
#include <random>
#include <set>

#include "tests/end_to_end/harness/java.h"
#include "tools/analyzer/seek/index_builder.h"

namespace startrail {

void PrintTo(const PlacedFrame& frame, std::ostream* out) {
  *out << frame.place << " @" << (frame.offset ? *frame.offset : -1);
}

namespace {

// Feeds each word to a decoder, and keeps the stacks at some calls and times, and at the end.
class PlainReplay : public FlowVisitor {
 public:
  // Looks only at the threads that have this name at some time, if it is not empty.
  PlainReplay(const std::string& path, const std::string& thread_name, uint64_t call_period,
              const std::set<uint64_t>& times)
      : call_period_(call_period) {
    std::set<ThreadId> named;
    for (auto reader = *TraceReader::Open(path); const TraceItem* item = reader->Next();) {
      const auto* chunk = std::get_if<Chunk>(item);
      for (const Entry& entry : chunk != nullptr ? chunk->entries : std::span<const Entry>()) {
        if (entry.record.type == nullptr) continue;
        EXPECT_TRUE(program_.Apply(entry.record).ok());
        if (entry.record.type->name == "Thread" && entry.record.Get("name").bytes == thread_name) {
          named.insert(ThreadId{entry.record.Get("id").number});
        }
      }
    }
    for (auto reader = *TraceReader::Open(path); const TraceItem* item = reader->Next();) {
      if (const auto* chunk = std::get_if<Chunk>(item)) {
        end_time = std::max(end_time, chunk->time);
        if (thread_name.empty() || named.contains(chunk->thread)) Take(*chunk, times);
      } else if (const auto* checkpoint = std::get_if<Checkpoint>(item)) {
        if (thread_name.empty() || named.contains(checkpoint->thread)) Take(*checkpoint, times);
      } else {
        threads_.clear();
      }
    }
  }

  void Inherit(const Frame& /*frame*/) { Current().places.emplace_back(); }
  void Enter(const Path& path) {
    const std::string name =
        program_.ClassOf(path.method).name + "." + program_.Method(path.method).name;
    const uint64_t number = ++calls_by_name[name];
    Current().places.push_back(name + "#" + std::to_string(number));
    if (++calls % call_period_ != 0) return;
    std::vector<PlacedFrame> frames = Frames();
    frames.front().offset = 0;
    at_calls.push_back({{Place::kCall, name, number}, {{id_, frames}}});
  }
  void Exit(const Frame& /*frame*/, bool /*by_exception*/) {
    if (Current().places.size() == 1) at_end[id_] = Frames();
    Current().places.pop_back();
  }

  uint64_t calls = 0;
  uint64_t end_time = 0;
  std::map<std::string, uint64_t> calls_by_name;
  std::vector<std::pair<Place, Stacks>> at_calls;
  std::map<uint64_t, Stacks> at_times;
  Stacks at_end;

 private:
  struct Thread {
    FlowDecoder decoder;
    std::vector<std::string> places = {};
  };

  Thread& Current() {
    return threads_.try_emplace(id_, Thread{FlowDecoder(program_.tables())}).first->second;
  }

  std::vector<PlacedFrame> Frames() {
    std::vector<PlacedFrame> frames;
    for (const Frame& frame : Current().decoder.stack()) {
      frames.push_back({frame.method, std::nullopt, Current().places[frames.size()]});
      if (program_.tables().HasOffset(frame.last)) {
        frames.back().offset = program_.tables()[frame.last].offset;
      }
    }
    return {frames.rbegin(), frames.rend()};
  }

  // The stack is as it is now at these times, unless a later reading says otherwise.
  void Keep(const std::set<uint64_t>& times, uint64_t from, uint64_t before = UINT64_MAX) {
    for (auto time = times.lower_bound(from); time != times.end() && *time < before; ++time) {
      at_times[*time][id_] = Frames();
      if (Current().places.empty()) at_times[*time].erase(id_);
    }
  }

  void Take(const Checkpoint& checkpoint, const std::set<uint64_t>& times) {
    id_ = checkpoint.thread;
    Thread& thread = Current();
    thread.places.resize(ConfirmedFrames(thread.decoder.stack(), checkpoint.state.stack));
    thread.places.resize(checkpoint.state.stack.size());
    thread.decoder.Restore(checkpoint.state);
    if (thread.places.empty()) return;
    Keep(times, end_time);
    at_end[id_] = Frames();
  }

  void Take(const Chunk& chunk, const std::set<uint64_t>& times) {
    id_ = chunk.thread;
    bool ran = false;
    std::optional<uint64_t> clock;
    chunk.Walk(
        [&](std::span<const uint32_t> words) {
          Current().decoder.Feed(words, *this);
          ran = true;
        },
        [&](const Record& record) {
          if (record.type->name != "Clock") return;
          if (clock) Keep(times, *clock, record.Get("time").number);
          clock = record.Get("time").number;
        });
    if (ran) Keep(times, clock.value_or(chunk.time));
    if (ran && !Current().places.empty()) at_end[id_] = Frames();
  }

  const uint64_t call_period_;
  Program program_;
  ThreadId id_ = ThreadId::kNone;
  std::map<ThreadId, Thread> threads_;
};

void ExpectSeekingEqualsReplay(const std::string& path, const std::string& thread = "",
                               SectionSize size = {.least_steps = 3000}) {
  const std::unique_ptr<TraceReader> reader = *TraceReader::Open(path);
  const absl::StatusOr<IndexWithArchive> index = BuildIndex(*reader, size);
  ASSERT_TRUE(index.ok()) << index.status();
  IndexedRun run(*reader, *index, std::vector<std::string>(thread.empty() ? 0 : 1, thread));
  const auto find = [&](const Place& place) { return FindStacks(run, place).value_or(Stacks()); };

  const PlainReplay sizes(path, thread, UINT64_MAX, {});
  ASSERT_GT(sizes.calls, 0);
  std::mt19937_64 random(1);
  std::set<uint64_t> times;
  while (times.size() < 12) times.insert(sizes.end_time - random() % (sizes.end_time / 2));
  PlainReplay plain(path, thread, sizes.calls / 25 + 1, times);
  for (const auto& [place, stacks] : plain.at_calls) {
    EXPECT_EQ(find(place), stacks) << place.name << "#" << place.number;
  }
  for (const uint64_t time : times) {
    EXPECT_EQ(find({Place::kTime, "", time}), plain.at_times[time]) << time << "ns";
  }
  EXPECT_EQ(find({Place::kEnd}), plain.at_end);
  const uint64_t walks = plain.calls_by_name.at("Wander.walk");
  EXPECT_EQ(find({Place::kCall, "Wander.walk", Place::kLast}).begin()->second[0].place,
            "Wander.walk#" + std::to_string(walks));
  EXPECT_EQ(find({Place::kCall, "Wander.walk", walks + 1}), Stacks());
}

std::string WanderSpec(const std::string& text) {
  return "spec=" + WriteScratchFile("wander.sj", text + " scope { include class Wander*; }");
}

TEST(Seeking, EqualsReplayOnEveryThreadAndOnOne) {
  const std::string trace = TraceJava("Wander 1000", WanderSpec("use metrics;")).trace;
  EXPECT_GT(BuildIndex(**TraceReader::Open(trace), {.least_steps = 3000})->index.sections_size(),
            3);
  for (const char* thread : {"", "beside"}) ExpectSeekingEqualsReplay(trace, thread);
  // In one long section, the later threads share their counts.
  ExpectSeekingEqualsReplay(trace, "brief-140", {});
}

TEST(Seeking, EqualsReplayWithTheJdk) {
  ExpectSeekingEqualsReplay(TraceJava("Wander 100", "spec=bytecode").trace);
}

TEST(Seeking, EqualsReplayWithTheTimesOfCalls) {
  ExpectSeekingEqualsReplay(TraceJava("Wander 200", WanderSpec("use calls;")).trace);
}

TEST(Seeking, EqualsReplayInAWindow) {
  const std::string spec = "use bytecode; window { start: call 1234 of Wander.walk; }";
  ExpectSeekingEqualsReplay(TraceJava("Wander 1000", WanderSpec(spec)).trace);
}

TEST(Seeking, EqualsReplayOfSplitCutAndDamagedTraces) {
  const std::string trace =
      TraceJava("Wander 2000", WanderSpec("use bytecode;") + ",split=16k").trace;
  std::set<std::string> parts;
  for (const auto& file : std::filesystem::directory_iterator(ScratchFolder())) {
    if (file.path().extension() == ".trail") parts.insert(file.path());
  }
  ASSERT_GE(parts.size(), 4);
  ExpectSeekingEqualsReplay(trace);
  std::filesystem::resize_file(*parts.rbegin(), std::filesystem::file_size(*parts.rbegin()) - 50);
  std::filesystem::remove(*std::next(parts.begin()));
  ExpectSeekingEqualsReplay(trace);
}

}  // namespace
}  // namespace startrail
