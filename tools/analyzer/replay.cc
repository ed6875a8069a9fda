#include "tools/analyzer/replay.h"

#include <algorithm>
#include <optional>
#include <variant>

#include "absl/strings/str_format.h"
#include "tools/analyzer/problems.h"
#include "tools/analyzer/tally.h"
#include "tools/analyzer/word_counter.h"

namespace startrail {
namespace {

// About as many words as the decoder takes in the time that it costs to start the WordCounter.
constexpr size_t kCounterStartCost = 32;

struct ThreadReplay {
  explicit ThreadReplay(const FlowTables& tables) : decoder(tables) {}

  FlowDecoder decoder;
  std::vector<std::unique_ptr<Shard>> shards;
  std::vector<Shard*> flow_shards;
  bool ended = false;
};

// The visitor for when no shard wants the flow.
struct CountingVisitor {
  void Enter(const Path& path) { tally.Enter(path); }
  void Run(Token token, uint32_t skip) { tally.Run(token, skip); }
  void Operand(Token token, ClassId id, uint32_t length) { tally.Operand(token, id, length); }
  void Throw(Token /*token*/, bool /*caught*/) {}
  void Exit(const Frame& /*frame*/, bool /*by_exception*/) { tally.Exit(); }
  void Fault(uint32_t word) { faults.push_back(word); }

  Tally& tally;
  std::vector<uint32_t>& faults;
};

struct DispatchingVisitor {
  void Enter(const Path& path) {
    if (tally != nullptr) tally->Enter(path);
    for (Shard* shard : shards) shard->OnEnter(path.method);
  }
  void Run(Token token, uint32_t skip) {
    if (tally != nullptr) tally->Run(token, skip);
    for (Shard* shard : shards) shard->OnPath(token, skip);
  }
  void Operand(Token token, ClassId id, uint32_t length) {
    if (tally != nullptr) tally->Operand(token, id, length);
    for (Shard* shard : shards) shard->OnOperand(token, id, length);
  }
  void Throw(Token token, bool caught) {
    for (Shard* shard : shards) shard->OnThrow(token, caught);
  }
  void Exit(const Frame& frame, bool by_exception) {
    if (tally != nullptr) tally->Exit();
    for (Shard* shard : shards) shard->OnExit(frame.method, by_exception);
  }
  void Fault(uint32_t word) { faults.push_back(word); }

  Tally* tally;
  std::span<Shard* const> shards;
  std::vector<uint32_t>& faults;
};

template <typename Visitor>
void Decode(FlowDecoder& decoder, std::span<const uint32_t> words, Visitor visitor) {
  for (const uint32_t word : words) decoder.Feed(word, visitor);
}

class Replayer {
 public:
  Replayer(TraceReader& reader, std::span<Operation* const> operations)
      : reader_(reader),
        operations_(operations),
        trace_{reader.header(), program_, reader.summary()},
        thread_end_(trace_.header.schema.Find("ThreadEnd")) {}

  absl::StatusOr<Coverage> Run() {
    for (Operation* operation : operations_) {
      const Needs needs = operation->needs();
      const std::string unmet = UnmetNeeds(trace_.header.schema, needs.events);
      if (!unmet.empty()) {
        return absl::FailedPreconditionError("this is not in the trace: its spec " + unmet);
      }
      if (needs.profile && !tally_) {
        tally_.emplace(trace_.header.schema, program_, problems_);
        counter_.emplace(program_.tables(), *tally_);
      }
      wants_flow_.push_back(needs.flow);
    }
    for (Operation* operation : operations_) operation->Start(trace_);
    ReadAll();
    for (auto& [id, thread] : threads_) Close(thread);

    if (counter_) counter_->Flush();
    const Profile profile = tally_ ? tally_->MultiplyOut() : Profile();
    coverage_.problems = reader_.summary().problems;
    for (std::string& line : problems_.Lines()) coverage_.problems.push_back(std::move(line));
    for (Operation* operation : operations_) operation->Finish(trace_, profile, coverage_);
    return coverage_;
  }

 private:
  void ReadAll() {
    while (const TraceItem* item = reader_.Next()) {
      if (const auto* chunk = std::get_if<Chunk>(item)) {
        Play(*chunk);
        bool wanted = false;
        for (Operation* operation : operations_) wanted |= operation->AfterChunk(*chunk);
        if (!wanted) return;
      } else if (const auto* checkpoint = std::get_if<Checkpoint>(item)) {
        Restore(*checkpoint);
      } else {
        for (auto& [id, thread] : threads_) Restart(thread, nullptr);
      }
    }
  }

  ThreadReplay& Thread(ThreadId id) {
    const auto [found, added] = threads_.try_emplace(id, program_.tables());
    ThreadReplay& thread = found->second;
    for (size_t i = 0; added && i < operations_.size(); ++i) {
      std::unique_ptr<Shard> shard = operations_[i]->OpenShard(id, thread.decoder);
      if (shard == nullptr) continue;
      if (wants_flow_[i]) thread.flow_shards.push_back(shard.get());
      thread.shards.push_back(std::move(shard));
    }
    return thread;
  }

  void Play(const Chunk& chunk) {
    ThreadReplay& thread = Thread(chunk.thread);
    if (tally_) tally_->SwitchTo(chunk.thread);
    chunk.Walk([&](std::span<const uint32_t> words) { PlayWords(thread, words); },
               [&](const Record& record) { PlayRecord(chunk.thread, thread, record); });
    for (const uint32_t word : faults_) {
      problems_.Add((word & kOperandBit) != 0 ? "an operand follows no token that takes one"
                                              : "a token is in no flow table",
                    [&] {
                      return std::to_string(word & kMaxToken) + " on thread " +
                             program_.Thread(chunk.thread).name;
                    });
    }
    faults_.clear();
    // A virtual thread still has frames to leave after its end is announced.
    if (thread.ended && thread.decoder.stack().empty()) {
      Close(thread);
      if (tally_) tally_->Forget(chunk.thread);
      threads_.erase(chunk.thread);
    }
  }

  void PlayWords(ThreadReplay& thread, std::span<const uint32_t> words) {
    if (!thread.flow_shards.empty()) {
      Decode(thread.decoder, words,
             DispatchingVisitor{tally_ ? &*tally_ : nullptr, thread.flow_shards, faults_});
    } else if (tally_) {
      CountWords(thread.decoder, words);
    }
  }

  // The decoder takes a stretch after each stop of the counter, so that a flow full of unusual
  // words costs little more than decoding it all.
  void CountWords(FlowDecoder& decoder, std::span<const uint32_t> words) {
    while (!words.empty()) {
      const size_t stretch = kCounterStartCost + decoder.stack().size();
      if (words.size() > stretch) words = words.subspan(counter_->Count(decoder, words));
      const size_t decoded = std::min(stretch, words.size());
      Decode(decoder, words.first(decoded), CountingVisitor{*tally_, faults_});
      words = words.subspan(decoded);
    }
  }

  void PlayRecord(ThreadId id, ThreadReplay& thread, const Record& record) {
    if (record.type->kind != RecordKind::kEvent) {
      Learn(record);
      if (tally_) tally_->SwitchTo(id);
    } else if (tally_) {
      const std::vector<Frame>& stack = thread.decoder.stack();
      tally_->Count(record, stack.empty() ? MethodId::kNone : stack.back().method);
    }
    thread.ended |= record.type == thread_end_ && id != ThreadId::kNone;
    for (const std::unique_ptr<Shard>& shard : thread.shards) shard->OnRecord(record);
  }

  void Learn(const Record& record) {
    const absl::Status status = program_.Apply(record);
    if (!status.ok()) problems_.Add(std::string(status.message()));
    if (record.type->name == "Lost") ++coverage_.lost[std::string(record.Get("reason").bytes)];
    if (record.type->name == "Window") {
      coverage_.window[std::string(record.Get("state").bytes)] = record.Get("time").number;
    }
    // The gc- reasons name no class, and tell of missing fields, not of code.
    if (record.type->name == "Untraced" && !record.Get("reason").bytes.starts_with("gc-") &&
        !program_.Class(ClassId{record.Get("class_id").number}).library) {
      ++coverage_.untraced_in_application;
    }
  }

  void Restore(const Checkpoint& checkpoint) {
    const FlowDecoder::State& state = checkpoint.state;
    const FlowTables& tables = program_.tables();
    const bool valid =
        (state.awaiting_operands == 0 || tables.Find(state.awaiting_operands) != nullptr) &&
        std::ranges::all_of(state.stack, [&](const Frame& frame) {
          const Path* path = tables.Find(frame.last);
          return path != nullptr && path->method == frame.method;
        });
    if (!valid) problems_.Add("a checkpoint has a token that is in no flow table of its method");
    Restart(Thread(checkpoint.thread), valid ? &state : nullptr);
  }

  static void Restart(ThreadReplay& thread, const FlowDecoder::State* state) {
    for (Shard* shard : thread.flow_shards) shard->OnRestart(state);
    thread.decoder.Restore(state == nullptr ? FlowDecoder::State() : *state);
  }

  static void Close(ThreadReplay& thread) {
    for (const std::unique_ptr<Shard>& shard : thread.shards) shard->Close();
  }

  TraceReader& reader_;
  std::span<Operation* const> operations_;
  std::vector<bool> wants_flow_;
  Program program_;
  const TraceView trace_;
  const RecordType* thread_end_;
  Problems problems_;
  Coverage coverage_;
  std::optional<Tally> tally_;
  std::optional<WordCounter> counter_;
  std::map<ThreadId, ThreadReplay> threads_;
  std::vector<uint32_t> faults_;  // in the current chunk
};

}  // namespace

absl::StatusOr<Coverage> Replay(TraceReader& reader, std::span<Operation* const> operations) {
  return Replayer(reader, operations).Run();
}

std::string DescribeWindow(const Coverage& coverage) {
  const auto& times = coverage.window;
  if (!times.contains("open")) return "which never opened";
  const auto seconds = [&](const char* state) {
    return absl::StrFormat("%.3f s", static_cast<double>(times.at(state)) / 1e9);
  };
  return "from " + seconds("open") + " to " +
         (times.contains("closed") ? seconds("closed") : "the end");
}

}  // namespace startrail
