#include "tools/analyses/blame_counter.h"

#include <algorithm>
#include <span>

namespace startrail {

class BlameCounter::BlameShard final : public Shard {
 public:
  BlameShard(BlameCounter& counter, const FlowDecoder& decoder)
      : counter_(counter),
        app_(*counter.app_),
        tables_(counter.trace_->program.tables()),
        stack_(decoder.stack()) {}

  void OnEnter(MethodId method) override { Push(frames_, method, stack_.back().last); }
  void OnInherit(MethodId method, bool /*idle*/) override {
    // Under --under, the decoder has more frames at the bottom.
    const auto own = std::span(stack_).subspan(std::min(frames_.size() - 1, stack_.size()));
    const auto frame = std::ranges::find(own, method, &Frame::method);
    Push(frames_, method, frame == own.end() ? 0 : frame->last);
  }
  void OnExit(MethodId /*method*/, bool /*by_exception*/) override {
    if (frames_.size() > 1) frames_.pop_back();
  }
  void OnAbandon(size_t frames_left) override {
    frames_.resize(std::min(frames_.size(), frames_left + 1));
  }
  void OnPath(Token token, uint32_t skip) override {
    Run(frames_.back(), token, tables_[token].instructions - skip, charge_at_once_);
  }
  void OnAllocation(Token token, ClassId class_id, uint32_t length) override {
    Allocate(frames_.back(), token, class_id, length, charge_at_once_);
  }
  void OnRecord(const Record& record) override {
    const Allocation allocation = counter_.reader_->Read(record, MethodId::kNone);
    counter_.recorded_objects_[{app_.Blame(allocation.site, stack_), allocation.class_id}] +=
        {.objects = 1, .bytes = allocation.size};
  }

  bool TakeStretch(const Stretch& stretch) override {
    if (frames_.size() <= stretch.effect.resumed.size()) return false;
    if (!stretch.cached()) {
      Walk(stretch.steps(), frames_, charge_at_once_);
      return true;
    }
    SegmentBlame& segment = counter_.segments_.Of(stretch);
    if (!segment.is_made) segment = SumUp(stretch);
    return Apply(segment);
  }

  void TakeSegments(FlowWalker& walker, size_t& count, FlowDecoder& decoder) override {
    const std::span<const SegmentBlame> segments = counter_.segments_.all();
    walker.TakeSegments(count, decoder, [&](uint32_t id, size_t /*depth*/) {
      return id < segments.size() && segments[id].is_made && Apply(segments[id]);
    });
  }

 private:
  struct ChargeAtOnce {
    void operator()(const Charge& charge) const { counter.Add(charge.culprit.token, charge); }
    BlameCounter& counter;
  };

  void Push(std::vector<Culprit>& frames, MethodId method, Token token) {
    const Culprit& caller = frames.back();
    frames.push_back(app_.Has(method) ? Culprit{token, true}
                                      : Culprit{caller.token, false, caller.frames_down});
  }

  template <typename OnCharge>
  static void Run(Culprit& frame, Token token, uint32_t instructions, OnCharge& on_charge) {
    if (frame.is_app) {
      frame = {token, true};
    } else if (instructions != 0) {
      on_charge(Charge{frame, ClassId::kNone, instructions});
    }
  }

  template <typename OnCharge>
  void Allocate(Culprit frame, Token token, ClassId class_id, uint32_t length,
                OnCharge& on_charge) {
    AllocationReader& reader = *counter_.reader_;
    if (!reader.flow_counts() || class_id == ClassId::kNone) return;
    on_charge(Charge{frame.is_app ? Culprit{token, true} : frame, class_id, 1,
                     reader.Read(tables_[token], class_id, length).size});
  }

  template <typename OnCharge>
  void Walk(std::span<const Step> steps, std::vector<Culprit>& frames, OnCharge& on_charge) {
    for (const Step& step : steps) {
      if (step.enters != 0) Push(frames, MethodId{step.method}, step.token);
      Run(frames.back(), step.token, step.instructions, on_charge);
      if (step.allocates != 0)
        Allocate(frames.back(), step.token, ClassId{step.operand}, step.length, on_charge);
      if (step.returns != 0) frames.pop_back();
    }
  }

  SegmentBlame SumUp(const Stretch& stretch) {
    const std::span<const StackEffect::Place> resumed = stretch.effect.resumed;
    SegmentBlame segment{true, static_cast<uint32_t>(resumed.size()), {}, {}};
    for (size_t down = resumed.size() + 1; down-- > 0;) {
      segment.left.push_back({0, down < resumed.size() && app_.Has(MethodId{resumed[down].method}),
                              static_cast<int16_t>(down)});
    }
    const auto add = [&](const Charge& charge) {
      const auto same = std::ranges::find_if(segment.charges, [&](const Charge& known) {
        return known.class_id == charge.class_id && known.culprit.token == charge.culprit.token &&
               known.culprit.frames_down == charge.culprit.frames_down;
      });
      if (same == segment.charges.end()) return segment.charges.push_back(charge);
      same->count += charge.count;
      same->bytes += charge.bytes;
    };
    Walk(stretch.steps(), segment.left, add);
    segment.left.erase(segment.left.begin());
    return segment;
  }

  bool Apply(const SegmentBlame& segment) {
    const size_t top = frames_.size() - 1;
    if (top < segment.resumed) return false;
    const auto token_of = [&](const Culprit& culprit) {
      return culprit.frames_down < 0 ? culprit.token : frames_[top - culprit.frames_down].token;
    };
    for (const Charge& charge : segment.charges) counter_.Add(token_of(charge.culprit), charge);
    for (const Culprit& frame : segment.left) frames_.push_back({token_of(frame), frame.is_app});
    const auto end = frames_.begin() + static_cast<ptrdiff_t>(top) + 1;
    frames_.erase(end - segment.resumed, end);
    return true;
  }

  BlameCounter& counter_;
  AppFrames& app_;
  const FlowTables& tables_;
  const std::vector<Frame>& stack_;
  ChargeAtOnce charge_at_once_{counter_};
  std::vector<Culprit> frames_ = std::vector<Culprit>(1);  // the first stands for no frame
};

Needs BlameCounter::needs() const {
  return {.events = {kNeedInstructionOrder},
          .flow = true,
          .flow_calls = kEveryFlowCall | kFlowStretch,
          .records = std::vector<std::string_view>{"ObjectAlloc"}};
}

void BlameCounter::Start(const TraceView& trace) {
  trace_ = &trace;
  app_.emplace(trace.program, spaces_);
  reader_.emplace(trace);
}

std::unique_ptr<Shard> BlameCounter::OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) {
  return std::make_unique<BlameShard>(*this, decoder);
}

inline void BlameCounter::Add(Token token, const Charge& charge) {
  if (charge.class_id != ClassId::kNone) {
    objects_by_token_[{token, charge.class_id}] += {.objects = charge.count, .bytes = charge.bytes};
    return;
  }
  if (token >= bytecodes_by_token_.size()) bytecodes_by_token_.GrowTo(token + 1);
  bytecodes_by_token_[token] += charge.count;
}

void BlameCounter::MoveToSites() {
  const auto site_of = [&](Token token) { return token == 0 ? Site() : app_->SiteOf(token); };
  const auto move_bytecodes = [&](size_t begin, size_t end) {
    for (Token token = begin; token < std::min(end, bytecodes_by_token_.size()); ++token) {
      if (const uint64_t count = bytecodes_by_token_[token]; count != 0)
        library_bytecodes_[site_of(token)] += count;
    }
  };
  library_bytecodes_.clear();
  move_bytecodes(0, 1);
  const Program& program = trace_->program;
  for (const Token first : program.first_tokens())
    move_bytecodes(first, program.tables().EndOf(first));
  bytecodes_by_token_ = {};
  allocations_ = std::exchange(recorded_objects_, {});
  for (const auto& [key, costs] : std::exchange(objects_by_token_, {}))
    allocations_[{site_of(key.first), key.second}] += costs;
}

void BlameCounter::OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) {
  MoveToSites();
  app_->ForgetIds();
  reader_->ForgetIds();
}

void BlameCounter::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                          const Coverage& /*coverage*/) {
  MoveToSites();
  segments_ = {};
}

}  // namespace startrail
