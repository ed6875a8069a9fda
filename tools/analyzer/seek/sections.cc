#include "tools/analyzer/seek/sections.h"

#include <algorithm>
#include <variant>

#include "proto/container/messages.h"
#include "tools/analyzer/model/class_archive.h"

namespace startrail {
namespace {

// Keeps the checkpoints small beside the trace, however deep the stacks or many the threads.
constexpr uint64_t kStepsPerCheckpointByte = 32;

}  // namespace

void SectionCutter::KeepState(ThreadId thread, const FlowDecoder::State& state) {
  if (!threads_.insert(thread).second || state.idle()) return;
  section().add_checkpoints(EncodeCheckpoint({thread, state}));
  checkpoint_bytes_ += section().checkpoints().rbegin()->size();
}

bool SectionCutter::EndChunk(const Chunk& chunk) {
  section().set_chunks(section().chunks() + 1);
  steps_ += chunk.words.size() + chunk.entries.size();
  const bool full =
      steps_ - first_step_ >= std::max({size_.least_steps, first_step_ / size_.divisor,
                                        checkpoint_bytes_ * kStepsPerCheckpointByte});
  if (full) StartSection();
  return full;
}

void SectionCutter::EndEra(const Program& program) {
  if (section().chunks() != 0) StartSection();
  const TemporaryFile::Extent tables = program.archive()->AddTables(program);
  Era& era = *index_.add_eras();
  era.set_end(index_.sections_size() - 1);
  era.set_offset(tables.offset);
  era.set_size(tables.size);
}

void SectionCutter::StartSection() {
  const ReadPosition start = reader_.position();
  index_.add_sections()->set_start(&start, sizeof start);
  threads_.clear();
  first_step_ = steps_;
  checkpoint_bytes_ = 0;
}

int EraOf(const SeekIndex& index, int section) {
  const auto is_over = [&](const Era& era) { return era.end() <= section; };
  return static_cast<int>(std::partition_point(index.eras().begin(), index.eras().end(), is_over) -
                          index.eras().begin());
}

absl::Status ReadSections(const TraceReader& trace, const SeekIndex& index, int first, int end,
                          const std::function<void(const Checkpoint&)>& restore,
                          const std::function<bool(const TraceItem&)>& take) {
  ReadPosition start;
  index.sections(first).start().copy(reinterpret_cast<char*>(&start), sizeof start);
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace.ReadFrom(start);
  if (!reader.ok()) return reader.status();
  for (int number = first; number < end; ++number) {
    const Section& section = index.sections(number);
    for (const std::string& stored : section.checkpoints()) {
      restore(DecodeCheckpoint(stored).value_or(Checkpoint()));
    }
    // The last section also has the checkpoints after its last chunk.
    const bool last = number + 1 == index.sections_size();
    for (uint64_t left = section.chunks(); left > 0 || last;) {
      const TraceItem* const item = (*reader)->Next();
      if (item == nullptr && left > 0)
        return absl::DataLossError("the trace is shorter than it was");
      if (item == nullptr || (std::holds_alternative<Chunk>(*item) && left-- == 0) ||
          !take(*item)) {
        return absl::OkStatus();
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace startrail
