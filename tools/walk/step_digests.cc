#include "tools/walk/step_digests.h"

#include <deque>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/checksum.h"
#include "classfile/names.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyzer/model/values.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

// Steps are the digits of a number in this base, taken modulo this prime. So the hash of two runs
// of steps follows from the hash of each.
constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;
constexpr uint64_t kBase = 0x1d8e4e27c47d124f;
constexpr size_t kMostMarks = size_t{1} << 15;

uint64_t MultiplyAndAdd(uint64_t first, uint64_t second, uint64_t third) {
  const unsigned __int128 whole = static_cast<unsigned __int128>(first) * second + third;
  const uint64_t folded =
      static_cast<uint64_t>(whole & kPrime) + static_cast<uint64_t>(whole >> 61);
  return folded >= kPrime ? folded - kPrime : folded;
}

struct Digest {
  static Digest Of(uint64_t step) { return {step % kPrime, kBase, 1}; }
  void Append(const Digest& more) {
    *this = {MultiplyAndAdd(hash, more.power, more.hash), MultiplyAndAdd(power, more.power, 0),
             steps + more.steps};
  }

  uint64_t hash = 0;
  uint64_t power = 1;  // of the base
  uint64_t steps = 0;
};

std::string PlainName(const std::string& name) {
  return name.substr(0, StartOfGeneratedName(name));
}

class Digester : public Operation {
 public:
  explicit Digester(StepRule::Options options) : options_(std::move(options)) {}

  Needs needs() const override {
    return {.events = {kNeedEntries},
            .flow = true,
            .flow_calls = kFlowEnter | kFlowExit | kFlowPath | kFlowStretch,
            .records = std::vector{kArgumentsRecord, kResultRecord}};
  }
  void Start(const TraceView& trace) override {
    program_ = &trace.program;
    rule_.emplace(trace.program, options_);
  }
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override {
    return std::make_unique<DigestShard>(*this, thread, decoder);
  }
  bool AfterChunk(const Chunk& /*chunk*/) override { return ++chunk_ != 0; }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    rule_->ForgetIds();
    paths_ = {};
  }

  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& coverage) override {
    result.is_whole = coverage.complete() && !trace.summary.partial;
    // A thread's id tells when it started.
    std::map<ThreadId, uint64_t> numbers;
    std::map<std::string, uint64_t> counts;
    for (const auto& [id, info] : std::map(program_->threads().begin(), program_->threads().end()))
      numbers[id] = ++counts[info.first_name];
    counts.clear();
    for (Series& series : all_) {
      const bool is_class = series.kind == StepSeries::kInitialiser;
      const std::string name = is_class ? series.name : program_->Thread(series.thread).first_name;
      const uint64_t number = is_class ? ++counts[name] : numbers[series.thread];
      if (series.steps != 0) result.series[{series.kind, name, number}] = std::move(series);
    }
  }

  RunSteps result;

 private:
  struct Series : StepSeries {
    bool Fits(const Digest& more) const { return steps + more.steps <= marks.size() * block; }

    Kind kind = kThread;
    std::string name;
    Mark latest = {.chunk = UINT64_MAX};  // without a hash
  };
  struct PathDigest {
    Digest digest = {.power = 0};  // until it has been worked out
  };
  struct Segment {
    Digest digest = {};
    uint16_t ended = 0;  // frames
    bool is_known = false;
    bool loads = false;
  };

  class DigestShard : public Shard {
   public:
    DigestShard(Digester& owner, ThreadId thread, const FlowDecoder& decoder)
        : owner_(owner),
          thread_(thread),
          stack_(decoder.stack()),
          scopes_{{0, &owner.NewSeries(StepSeries::kThread, thread)}} {}

    void OnEnter(MethodId id) override {
      const StepRule::Method method = owner_.rule_->Describe(id);
      if (method.loads) {
        Series* const series = method.initialises && method.is_own
                                   ? &owner_.NewSeries(StepSeries::kInitialiser, thread_)
                                   : nullptr;
        if (series != nullptr) series->name = PlainName(owner_.program_->ClassOf(id).name);
        scopes_.push_back({stack_.size(), series});
      }
      AddEdge(id, StepRule::kEntry);
    }
    void OnExit(MethodId id, bool by_exception) override {
      AddEdge(id, by_exception ? StepRule::kExitByException : StepRule::kExit);
      OnAbandon(stack_.size() - 1);
    }
    void OnAbandon(size_t frames_left) override {
      while (scopes_.back().depth > frames_left) scopes_.pop_back();
    }
    void OnPath(Token token, uint32_t skip) override {
      Series* const series = scopes_.back().series;
      if (series == nullptr || (skip == 0 && owner_.TryToAdd(*series, owner_.DigestOf(token))))
        return;
      owner_.ForEachStep(token, skip, [&](uint64_t step) { owner_.Add(*series, step); });
    }
    void OnRecord(const Record& record) override {
      const uint64_t step = scopes_.size() == 1 ? owner_.rule_->StepOf(record) : 0;
      if (step == 0) return;
      if (values_ == nullptr) values_ = &owner_.NewSeries(StepSeries::kValues, thread_);
      owner_.Add(*values_, step);
    }
    bool TakeStretch(const Stretch& stretch) override {
      Segment uncached;
      Segment& segment = stretch.cached() ? owner_.segments_.Of(stretch) : uncached;
      if (!segment.is_known) segment = owner_.SumUp(stretch);
      return Take(segment, stretch.depth);
    }
    void TakeSegments(FlowWalker& walker, size_t& count, FlowDecoder& decoder) override {
      const std::span<const Segment> segments = owner_.segments_.all();
      walker.TakeSegments(count, decoder, [&](uint32_t id, size_t depth) {
        return id < segments.size() && segments[id].is_known && Take(segments[id], depth);
      });
    }
    void Close() override {
      for (const Scope& scope : scopes_) {
        if (scope.series != nullptr) scope.series->is_cut = !stack_.empty();
      }
    }

   private:
    struct Scope {
      size_t depth = 0;
      Series* series = nullptr;  // null in the JVM's loading of a class
    };

    bool Take(const Segment& segment, size_t depth) {
      const Scope& scope = scopes_.back();
      return !segment.loads && depth - segment.ended >= scope.depth &&
             (scope.series == nullptr || owner_.TryToAdd(*scope.series, segment.digest));
    }
    void AddEdge(MethodId id, uint32_t edge) {
      if (!owner_.options_.by_instructions && scopes_.back().series != nullptr &&
          owner_.rule_->Describe(id).is_own) {
        owner_.Add(*scopes_.back().series, owner_.rule_->StepOf(id, edge));
      }
    }

    Digester& owner_;
    const ThreadId thread_;
    const std::vector<Frame>& stack_;
    std::vector<Scope> scopes_;
    Series* values_ = nullptr;
  };

  Series& NewSeries(StepSeries::Kind kind, ThreadId thread) {
    Series& series = all_.emplace_back();
    series.kind = kind;
    series.thread = thread;
    return series;
  }

  // False if a mark is due within it.
  bool TryToAdd(Series& series, const Digest& digest) const {
    if (!series.Fits(digest)) return false;
    if (series.latest.chunk != chunk_) series.latest = {0, chunk_, series.steps};
    series.hash = MultiplyAndAdd(series.hash, digest.power, digest.hash);
    series.steps += digest.steps;
    return true;
  }

  void Add(Series& series, uint64_t step) const {
    if (TryToAdd(series, Digest::Of(step))) return;
    if (series.marks.size() == kMostMarks) {
      for (size_t i = 0; i < kMostMarks / 2; ++i) series.marks[i] = series.marks[2 * i];
      series.marks.resize(kMostMarks / 2);
      series.block *= 2;
    }
    series.marks.push_back(
        {series.hash, chunk_,
         series.latest.chunk == chunk_ ? series.latest.before_chunk : series.steps});
    TryToAdd(series, Digest::Of(step));
  }

  template <typename Take>
  void ForEachStep(Token token, uint32_t skip, Take take) {
    const MethodId method = program_->tables()[token].method;
    if (!options_.by_instructions || !rule_->Describe(method).is_own ||
        !program_->Expand(token, path_))
      return;
    for (size_t i = skip; i < path_.size(); ++i) take(rule_->StepOf(method, path_[i]->offset));
  }

  const Digest& DigestOf(Token token) {
    paths_.GrowTo(token + 1);
    Digest& digest = paths_[token].digest;
    if (digest.power != 0) return digest;
    digest = {};
    ForEachStep(token, 0, [&](uint64_t step) { digest.Append(Digest::Of(step)); });
    return digest;
  }

  Segment SumUp(const Stretch& stretch) {
    Segment segment{.ended = static_cast<uint16_t>(stretch.effect.ended()), .is_known = true};
    for (const Step& step : stretch.steps()) {
      const MethodId id{step.method};
      if (step.enters != 0) segment.loads |= rule_->Describe(id).loads;
      if (options_.by_instructions) {
        segment.digest.Append(DigestOf(step.token));
      } else if (rule_->Describe(id).is_own) {
        if (step.enters != 0)
          segment.digest.Append(Digest::Of(rule_->StepOf(id, StepRule::kEntry)));
        if (step.returns != 0)
          segment.digest.Append(Digest::Of(rule_->StepOf(id, StepRule::kExit)));
      }
    }
    return segment;
  }

  const StepRule::Options options_;
  const Program* program_ = nullptr;
  std::optional<StepRule> rule_;
  std::deque<Series> all_;
  SegmentNotes<Segment> segments_;
  SparseArray<PathDigest> paths_;  // by token
  std::vector<const Instruction*> path_;
  uint64_t chunk_ = 0;
};

}  // namespace

uint64_t StepRule::KeyOf(const std::string& class_name, const MethodInfo& method) {
  return ChecksumOf(PlainName(class_name) + "." + method.name + method.descriptor);
}

StepRule::Method StepRule::Describe(MethodId id) {
  const auto [known, added] = methods_.try_emplace(id);
  if (!added) return known->second;
  const MethodInfo& method = program_.Method(id);
  const ClassInfo& owner = program_.ClassOf(id);
  const bool initialises = method.name == "<clinit>";
  return known->second = {KeyOf(owner.name, method), options_.spaces.Contains(Space::kApp, owner),
                          initialises || method.name == "loadClass", initialises};
}

uint64_t StepRule::StepOf(MethodId method, uint32_t offset) {
  return Describe(method).key + offset;
}

uint64_t StepRule::StepOf(const Record& record) {
  const std::string& type = record.type->name;
  if (!options_.with_values || (type != kArgumentsRecord && type != kResultRecord)) return 0;
  return ChecksumOf(absl::StrCat(Describe(MethodId{record.Get("method_id").number}).key, type,
                                 ValuesAsKey(program_, record.Get("values").bytes))) |
         1;
}

absl::StatusOr<RunSteps> DigestSteps(TraceReader& reader, const StepRule::Options& options,
                                     const RunPart& part) {
  Digester digester(options);
  const absl::StatusOr<Coverage> coverage = Replay(reader, digester, {.jobs = 1, .part = part});
  if (!coverage.ok()) return coverage.status();
  if (!coverage->part.ok()) return coverage->part;
  return std::move(digester.result);
}

}  // namespace startrail
