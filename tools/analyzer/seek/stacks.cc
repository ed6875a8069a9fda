#include "tools/analyzer/seek/stacks.h"

#include <algorithm>
#include <set>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/units.h"
#include "proto/records/entry_codec.h"
#include "tools/analyzer/model/run_part.h"
#include "tools/analyzer/seek/index_builder.h"

namespace startrail {
namespace {

// It goes through the sections several times. Each pass replays a few of them, and takes only the
// counts of calls from the others.
class StackFinder {
 public:
  StackFinder(const TraceReader& trace, const SeekIndex& index, const Program& program,
              const Place& place, const std::vector<std::string>& threads)
      : trace_(trace), index_(index), program_(program), place_(place), thread_globs_(threads) {}

  absl::StatusOr<Stacks> AtCall() {
    if (place_.kind == Place::kLastCall) Pass({});
    wanted_call_ =
        place_.kind == Place::kLastCall ? std::max<uint64_t>(matched_, 1) : place_.number;
    const int section = Pass({});
    if (status_.ok() && matched_ < wanted_call_) {
      return absl::NotFoundError(absl::StrCat("--at: the trace has ", WithSeparators(matched_),
                                              matched_ == 1 ? " call of " : " calls of ",
                                              place_.method,
                                              thread_globs_.empty() ? "" : " on these threads"));
    }
    Pass({section});
    for (const auto& [thread, frames] : found_) place_sections_[thread] = section;
    return NumberedStacks();
  }

  absl::StatusOr<Stacks> AtTime() {
    if (place_.kind == Place::kTime && place_.number > index_.end_time()) {
      return absl::NotFoundError("--at: the trace ends at " + ReadableDuration(index_.end_time()));
    }
    time_ = place_.kind == Place::kTime ? place_.number : index_.end_time();
    for (int section = 0; section < index_.sections_size(); ++section) {
      for (const Section::Activity& activity : index_.sections(section).activities()) {
        const ThreadId thread{activity.thread()};
        if (activity.first_time() > time_ || !IsChosen(thread)) continue;
        place_sections_[thread] = section;
        if (place_.kind == Place::kTime && activity.idle_from() <= time_)
          place_sections_.erase(thread);
      }
    }
    return NumberedStacks();
  }

 private:
  struct Callee {
    uint64_t* calls = nullptr;  // so far, of all methods with its class's name and its own
    bool matches = false;       // the place
  };

  struct Visitor : FlowVisitor {
    void Inherit(const Frame& /*frame*/) { Number(0); }
    void Enter(const Path& path) {
      const Callee& callee = finder.CalleeOf(path.method);
      Number(++*callee.calls);
      if (!callee.matches || ++finder.matched_ != finder.wanted_call_) return;
      finder.Capture(thread);
      finder.found_[thread].front().offset = 0;
    }
    void Exit(const Frame& /*frame*/, bool /*by_exception*/) {
      if (stack.size() == 1 && at_place && finder.place_.kind == Place::kEnd)
        finder.Capture(thread);
    }
    void Number(uint64_t number) {
      numbers.resize(stack.size());
      numbers.back() = number;
    }

    StackFinder& finder;
    const ThreadId thread;
    const std::vector<Frame>& stack;
    std::vector<uint64_t>& numbers;
    bool at_place;  // the stack at the chunk's end may be the one that is wanted
  };

  bool IsChosen(ThreadId thread) const {
    return MatchesThread(thread_globs_, thread, program_.Thread(thread));
  }
  std::string NameOf(MethodId method) const {
    return program_.ClassOf(method).name + "." + program_.Method(method).name;
  }
  const Callee& CalleeOf(MethodId method) {
    Callee& callee = callees_[method];
    if (callee.calls != nullptr) return callee;
    callee.calls = &calls_by_name_[NameOf(method)];
    callee.matches = !place_.method.empty() && MatchesMethod({place_.method}, program_, method);
    return callee;
  }
  FlowDecoder& DecoderOf(ThreadId thread) {
    return decoders_.try_emplace(thread, program_.tables()).first->second;
  }
  bool IsPlaceSection(ThreadId thread, int section) const {
    const auto found = place_sections_.find(thread);
    return place_.method.empty() && found != place_sections_.end() && found->second == section;
  }

  // A frame gets its number from the section in which it was entered. That is the last one before
  // the place in which the stack was too low to hold it.
  absl::StatusOr<Stacks> NumberedStacks() {
    std::set<int> sections;
    absl::flat_hash_map<ThreadId, uint64_t> unnumbered;  // frames at the bottom
    for (int section = index_.sections_size() - 1; section >= 0; --section) {
      for (const Section::Activity& activity : index_.sections(section).activities()) {
        const auto last = place_sections_.find(ThreadId{activity.thread()});
        if (last == place_sections_.end() || section > last->second) continue;
        uint64_t& frames = unnumbered.try_emplace(last->first, UINT64_MAX).first->second;
        if (activity.least_depth() >= frames) continue;
        sections.insert(section);
        if (section < last->second) frames = activity.least_depth();
      }
    }
    Pass(sections);
    if (!status_.ok()) return status_;
    std::erase_if(found_, [](const auto& stack) { return stack.second.empty(); });
    if (found_.empty()) return absl::NotFoundError("--at: no thread is in a traced method there");
    return found_;
  }

  // Gives the section that has the wanted call, and stops there.
  int Pass(const std::set<int>& replayed) {
    for (auto& [name, calls] : calls_by_name_) calls = 0;
    matched_ = 0;
    numbers_.clear();
    found_.clear();
    for (int section = 0; section < index_.sections_size() && status_.ok(); ++section) {
      if (replayed.contains(section) || !AddCalls(index_.sections(section))) Replay(section);
      if (matched_ >= wanted_call_) return section;
    }
    return index_.sections_size();
  }

  // False if the index does not tell the calls of the chosen threads from those of others.
  bool AddCalls(const Section& section) {
    const bool pooled = !section.calls().empty() && section.calls(0).thread() == 0;
    const auto lacks_own_calls = [&](const Section::Activity& activity) {
      return IsChosen(ThreadId{activity.thread()}) &&
             std::ranges::count(section.calls(), activity.thread(), &Section::Calls::thread) == 0;
    };
    if (pooled && !thread_globs_.empty() &&
        std::ranges::any_of(section.activities(), lacks_own_calls)) {
      return false;
    }
    for (const Section::Calls& calls : section.calls()) {
      if (calls.thread() == 0 ? !thread_globs_.empty() : !IsChosen(ThreadId{calls.thread()}))
        continue;
      for (int i = 0; i < std::min(calls.methods_size(), calls.counts_size()); ++i) {
        const Callee& callee = CalleeOf(MethodId{calls.methods(i)});
        *callee.calls += calls.counts(i);
        matched_ += callee.matches ? calls.counts(i) : 0;
      }
    }
    return true;
  }

  void Replay(int section) {
    decoders_.clear();
    const auto restore = [&](const Checkpoint& checkpoint) {
      DecoderOf(checkpoint.thread)
          .Restore(program_.Knows(checkpoint.state) ? checkpoint.state : FlowDecoder::State());
    };
    const auto take = [&](const TraceItem& item) {
      if (const auto* chunk = std::get_if<Chunk>(&item)) {
        if (IsChosen(chunk->thread)) Replay(*chunk, IsPlaceSection(chunk->thread, section));
      } else if (const auto* checkpoint = std::get_if<Checkpoint>(&item)) {
        const ThreadId thread = checkpoint->thread;
        numbers_[thread].resize(
            ConfirmedFrames(DecoderOf(thread).stack(), checkpoint->state.stack));
        restore(*checkpoint);
        if (IsPlaceSection(thread, section) && !found_.contains(thread)) Capture(thread);
      } else {
        decoders_.clear();
      }
      return matched_ < wanted_call_;
    };
    status_ = ReadSections(trace_, index_, section, section + 1, restore, take);
  }

  void Replay(const Chunk& chunk, bool in_place_section) {
    FlowDecoder& decoder = DecoderOf(chunk.thread);
    const bool at_place = in_place_section && FirstTimeOf(chunk).value_or(UINT64_MAX) <= time_;
    Visitor visitor{{}, *this, chunk.thread, decoder.stack(), numbers_[chunk.thread], at_place};
    chunk.Walk([&](std::span<const uint32_t> words) { decoder.Feed(words, visitor); },
               [&](const Record& record) {
                 if (!visitor.at_place || ClockOf(record).value_or(0) <= time_) return;
                 Capture(chunk.thread);
                 visitor.at_place = false;
               });
    if (visitor.at_place && (place_.kind != Place::kEnd || !decoder.stack().empty()))
      Capture(chunk.thread);
  }

  void Capture(ThreadId thread) {
    const FlowTables& tables = program_.tables();
    const std::vector<Frame>& stack = DecoderOf(thread).stack();
    std::vector<uint64_t>& numbers = numbers_[thread];
    numbers.resize(stack.size());
    std::vector<PlacedFrame>& frames = found_[thread];
    frames.clear();
    for (size_t depth = stack.size(); depth-- > 0;) {
      const Frame& frame = stack[depth];
      frames.push_back(
          {frame.method,
           tables.HasOffset(frame.last) ? std::optional(tables[frame.last].offset) : std::nullopt,
           numbers[depth] == 0 ? "" : absl::StrCat(NameOf(frame.method), "#", numbers[depth])});
    }
  }

  const TraceReader& trace_;
  const SeekIndex& index_;
  const Program& program_;
  const Place& place_;
  const std::vector<std::string>& thread_globs_;
  uint64_t wanted_call_ = UINT64_MAX;
  uint64_t time_ = 0;
  absl::flat_hash_map<ThreadId, int> place_sections_;  // in which each thread comes to the place
  absl::flat_hash_map<MethodId, Callee> callees_;
  absl::Status status_;
  // These are of the pass.
  std::map<std::string, uint64_t> calls_by_name_;
  uint64_t matched_ = 0;
  std::map<ThreadId, FlowDecoder> decoders_;
  std::map<ThreadId, std::vector<uint64_t>> numbers_;  // of the frames' calls; 0 if unknown
  Stacks found_;
};

}  // namespace

Program ProgramOf(const SeekIndex& index, const Schema& schema) {
  Program program;
  EntryDecoder decoder(schema);
  for (const std::string& entries : index.program()) {
    if (!decoder.Decode(entries, 0).ok()) continue;
    // What is wrong with a table is among the index's problems.
    for (const Entry& entry : decoder.entries()) program.Apply(entry.record).IgnoreError();
  }
  return program;
}

absl::StatusOr<Stacks> FindStacks(const TraceReader& trace, const SeekIndex& index,
                                  const Program& program, const Place& place,
                                  const std::vector<std::string>& threads) {
  absl::Status status = RunPart{threads}.Check(program);
  if (!place.method.empty()) status.Update(CheckMethods("--at", {place.method}, program));
  if (!status.ok()) return status;
  StackFinder finder(trace, index, program, place, threads);
  return place.method.empty() ? finder.AtTime() : finder.AtCall();
}

}  // namespace startrail
