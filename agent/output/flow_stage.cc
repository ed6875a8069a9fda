#include "agent/output/flow_stage.h"

#include <algorithm>
#include <array>

namespace startrail {
namespace {

constexpr std::array kFlowEvents = {RecordId::kInstructionStart, RecordId::kMethodEntry,
                                    RecordId::kMethodEntry2, RecordId::kMethodExit,
                                    RecordId::kObjectAlloc};

}  // namespace

bool FlowStage::Counts(const RecordEncoder& encoder) {
  return std::ranges::any_of(kFlowEvents, [&](RecordId event) {
    return encoder.Find(event) != nullptr && encoder.Find(event)->counted;
  });
}

FlowStage::FlowStage(const Schema& schema, const RecordEncoder& encoder)
    : encoder_(encoder),
      reduces_(Counts(encoder) && !encoder.Records(RecordId::kInstructionStart)),
      entry_decoder_(schema),
      counter_(tables_),
      reducer_(tables_, counter_, encoder) {}

FlowStage::Output FlowStage::Process(ThreadId thread, std::span<const uint32_t> words,
                                     const EntryList& entries) {
  // The entries were encoded in this process, so they decode.
  entry_decoder_.Decode(entries.bytes(), words.size()).IgnoreError();
  const Chunk chunk{thread, 0, words, entry_decoder_.entries()};
  if (thread == ThreadId::kNone) {
    chunk.Walk([](std::span<const uint32_t>) {}, [&](const Record& record) { Learn(record); });
    return {words, entries};
  }
  FlowDecoder& decoder = decoders_.try_emplace(thread, tables_).first->second;
  if (reduces_) {
    reducer_.Clear();
    Decode(chunk, decoder, reducer_);
  } else {
    Decode(chunk, decoder, counter_);
  }
  if (decoder.stack().empty() && decoder.state().awaiting_operands == 0) decoders_.erase(thread);
  return reduces_ ? Output{reducer_.words(), reducer_.entries()} : Output{words, entries};
}

Checkpoint FlowStage::CheckpointOf(ThreadId thread) const {
  const auto found = decoders_.find(thread);
  if (found == decoders_.end()) return {thread, {}};
  const FlowDecoder::State& state = found->second.state();
  return {thread, reduces_ ? reducer_.Reduce(state) : state};
}

std::vector<ThreadId> FlowStage::ThreadsInProgress() const {
  std::vector<ThreadId> threads;
  threads.reserve(decoders_.size());
  for (const auto& [thread, decoder] : decoders_) threads.push_back(thread);
  std::ranges::sort(threads);
  return threads;
}

void FlowStage::AddTotals(std::map<std::string, uint64_t>& totals) const {
  for (const RecordId event : kFlowEvents) {
    const auto total = totals.find(CatalogueEntry(event).name);
    if (total != totals.end()) total->second += counter_.Total(event);
  }
}

template <typename Visitor>
void FlowStage::Decode(const Chunk& chunk, FlowDecoder& decoder, Visitor& visitor) {
  const RecordType* thread_end = encoder_.Find(RecordId::kThreadEnd);
  chunk.Walk(
      [&](std::span<const uint32_t> words) {
        for (const uint32_t word : words) decoder.Feed(word, visitor);
      },
      [&](const Record& record) {
        if (record.type == thread_end) decoder.Unwind(visitor);
        if (reduces_) reducer_.Keep(record);
      });
}

void FlowStage::Learn(const Record& record) {
  if (record.type == encoder_.Find(RecordId::kClassLayout)) reducer_.AddLayout(record);
  if (record.type != encoder_.Find(RecordId::kFlowTable)) return;
  // A reader meets the same error, and reports it.
  tables_
      .Add(static_cast<MethodId>(record.Get("method_id").number), record.Get("first_token").number,
           record.Get("nodes").bytes)
      .IgnoreError();
}

}  // namespace startrail
