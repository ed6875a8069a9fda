#include "tools/analyses/context_counter.h"

#include <algorithm>
#include <span>

namespace startrail {
namespace {

// Each takes about 100 bytes.
constexpr size_t kMaxPlacements = size_t{1} << 19;

}  // namespace

class ContextCounter::ContextShard final : public Shard {
 public:
  ContextShard(ContextCounter& counter, ThreadId thread, const FlowDecoder& decoder)
      : counter_(counter),
        options_(counter.options_),
        labels_(*counter.labels_),
        allocations_(*counter.allocations_),
        tables_(counter.trace_->program.tables()),
        thread_(thread),
        stack_(decoder.stack()),
        clock_(counter.trace_->header.schema.Find("Clock")),
        has_stacks_(HasCallStacks(counter.trace_->header.schema)) {
    counter_.stacks_.insert(&path_);
  }
  ~ContextShard() override { counter_.stacks_.erase(&path_); }

  void OnEnter(MethodId /*method*/) override {
    if (has_stacks_) Push(stack_.back(), /*called=*/true);
  }
  void OnInherit(MethodId method, bool idle) override {
    if (has_stacks_ && !idle) Push({method}, /*called=*/false);
  }
  void OnExit(MethodId /*method*/, bool /*by_exception*/) override {
    if (has_stacks_) path_.pop_back();
  }
  void OnAbandon(size_t frames_left) override {
    path_.resize(std::min(path_.size(), frames_left + 1));
  }
  void OnRestart(const FlowDecoder::State* checkpoint) override {
    if (checkpoint == nullptr) time_.reset();
  }

  void OnPath(Token token, uint32_t skip) override {
    if (has_stacks_) Top().bytecodes += tables_[token].instructions - skip;
  }
  void OnAllocation(Token token, ClassId class_id, uint32_t length) override {
    if (allocations_.flow_counts()) Charge(allocations_.Read(tables_[token], class_id, length));
  }
  void OnRecord(const Record& record) override {
    if (allocations_.IsAllocation(record)) Charge(allocations_.Read(record, MethodId::kNone));
    if (record.type != clock_ || !has_stacks_) return;
    // A reading comes just before an entry or an exit, so the time since the last is the top's.
    const uint64_t now = time_field_.Read(record);
    if (time_ && *time_ < now && path_.size() > 1) Top().nanos += now - *time_;
    time_ = now;
  }

  bool TakeStretch(const Stretch& stretch) override {
    // The tree is folded only between single events, when all stacks are as the decoder has them.
    if (!has_stacks_ || path_.empty() ||
        counter_.tree_.size() + 2 * kMaxSegmentWords >= counter_.room_) {
      return false;
    }
    if (stretch.cached() && TakeSegment(stretch)) return true;
    for (const Step& step : stretch.steps()) {
      if (step.enters != 0) Push({MethodId{step.method}, step.token}, /*called=*/true);
      Top().bytecodes += step.instructions;
      if (step.returns != 0) path_.pop_back();
      if (step.allocates != 0) OnAllocation(step.token, ClassId{step.operand}, step.length);
    }
    return true;
  }

 private:
  Costs& Top() { return counter_.costs_[path_.back()]; }

  void Push(const Frame& frame, bool called) {
    counter_.EnsureRoom();
    if (path_.empty()) {
      path_.push_back(options_.by_thread ? counter_.Child(0, labels_.OfThread(thread_)) : 0);
    }
    const Labels::Id label = labels_.Of(frame);
    path_.push_back(
        label == Labels::kNone
            ? path_.back()
            : counter_.Child(path_.back(), label | (called ? 0 : options_.inherited_mark)));
    if (called) ++(label == Labels::kNone ? Top().outside_calls : Top().calls);
  }

  void Charge(const Allocation& allocation) {
    const bool alone = path_.size() <= 1;
    if (alone) Push({allocation.site.method}, /*called=*/false);
    const bool by_class = options_.by_class && path_.back() != path_.front();
    if (by_class) counter_.EnsureRoom();
    const uint32_t node = by_class
                              ? counter_.Child(path_.back(), labels_.OfClass(allocation.class_id))
                              : path_.back();
    counter_.costs_[node] += {.objects = 1, .bytes = allocation.size};
    if (alone) path_.pop_back();
  }

  bool TakeSegment(const Stretch& stretch) {
    const size_t below = path_.size() - 1 - stretch.effect.resumed.size();
    if (options_.by_class && path_[below] == path_.front()) return false;
    SegmentTree& segment = counter_.segments_.Of(stretch, [&] { counter_.ChargePlacements(); });
    if (counter_.placements_.size() >= kMaxPlacements) counter_.ChargePlacements();
    const auto [placement, added] =
        counter_.placements_.try_emplace(uint64_t{stretch.segment} << 32 | path_.back());
    if (added) {
      if (segment.contexts.empty()) segment = SumUp(stretch);
      placement->second.first_node = Place(segment, std::span(path_).subspan(below));
    } else {
      ++placement->second.runs;
    }
    const uint32_t* left = counter_.placed_nodes_.data() + placement->second.first_node;
    path_.resize(below + 1 + stretch.effect.left.size());
    for (uint32_t& node : std::span(path_).subspan(below + 1)) node = *left++;
    return true;
  }

  SegmentTree SumUp(const Stretch& stretch) {
    SegmentTree segment;
    std::vector<SegmentTree::Context>& contexts = segment.contexts;
    std::vector<uint8_t>& frames = segment.left;
    contexts.resize(1 + stretch.effect.resumed.size());
    for (size_t i = 0; i < contexts.size(); ++i) frames.push_back(i);
    const auto child = [&](Labels::Id label) {
      const auto found = std::ranges::find_if(contexts, [&](const SegmentTree::Context& context) {
        return context.parent == frames.back() && context.label == label;
      });
      const size_t index = found - contexts.begin();
      if (found == contexts.end()) contexts.push_back({frames.back(), label});
      return index;
    };
    for (const Step& step : stretch.steps()) {
      if (step.enters != 0) {
        const Labels::Id label = labels_.Of(Frame{MethodId{step.method}, step.token});
        frames.push_back(label == Labels::kNone ? frames.back() : child(label));
        Costs& costs = contexts[frames.back()].costs;
        ++(label == Labels::kNone ? costs.outside_calls : costs.calls);
      }
      contexts[frames.back()].costs.bytecodes += step.instructions;
      if (step.returns != 0) frames.pop_back();
      if (step.allocates == 0 || !allocations_.flow_counts()) continue;
      const ClassId type{step.operand};
      const size_t index = options_.by_class ? child(labels_.OfClass(type)) : frames.back();
      contexts[index].costs +=
          {.objects = 1, .bytes = allocations_.Read(tables_[step.token], type, step.length).size};
    }
    frames.erase(frames.begin());
    contexts.shrink_to_fit();
    return segment;
  }

  // Finds the nodes of a segment that runs on these frames, and charges that run.
  uint32_t Place(const SegmentTree& segment, std::span<const uint32_t> frames) {
    std::vector<uint32_t>& placed = counter_.placed_nodes_;
    const size_t first = placed.size();
    placed.resize(first + segment.left.size() + segment.contexts.size());
    uint32_t* const nodes = &placed[first + segment.left.size()];
    for (size_t i = 0; i < segment.contexts.size(); ++i) {
      const SegmentTree::Context& context = segment.contexts[i];
      nodes[i] =
          i < frames.size() ? frames[i] : counter_.Child(nodes[context.parent], context.label);
      counter_.costs_[nodes[i]] += context.costs;
    }
    for (size_t i = 0; i < segment.left.size(); ++i) placed[first + i] = nodes[segment.left[i]];
    return first;
  }

  ContextCounter& counter_;
  const Options& options_;
  Labels& labels_;
  AllocationReader& allocations_;
  const FlowTables& tables_;
  const ThreadId thread_;
  const std::vector<Frame>& stack_;
  const RecordType* clock_;
  const FieldReader time_field_{clock_, "time"};
  const bool has_stacks_;
  std::vector<uint32_t> path_;  // the thread's root, and then a node for each frame
  std::optional<uint64_t> time_;
};

void ContextCounter::Start(const TraceView& trace) {
  trace_ = &trace;
  allocations_.emplace(trace);
  labels_.emplace(trace.program, options_.labels);
}

std::unique_ptr<Shard> ContextCounter::OpenShard(ThreadId thread, const FlowDecoder& decoder) {
  return std::make_unique<ContextShard>(*this, thread, decoder);
}

void ContextCounter::OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) {
  labels_->ForgetIds();
  allocations_->ForgetIds();
}

void ContextCounter::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                            const Coverage& /*coverage*/) {
  ChargePlacements();
  stacks_.clear();
  segments_ = {};
}

inline uint32_t ContextCounter::Child(uint32_t parent, Labels::Id label) {
  const uint32_t child = tree_.Child(parent, label);
  if (child == costs_.size()) costs_.emplace_back();
  return child;
}

inline void ContextCounter::EnsureRoom() {
  if (tree_.size() < room_) return;
  ChargePlacements();
  MakeRoom();
  // The threads' stacks alone may be more than the limit.
  room_ = std::max(options_.max_nodes, 2 * tree_.size());
}

void ContextCounter::ChargePlacements() {
  for (const auto& [key, placement] : placements_) {
    if (placement.runs == 0) continue;
    const SegmentTree& segment = segments_.all()[key >> 32];
    const uint32_t* node = &placed_nodes_[placement.first_node + segment.left.size()];
    for (const SegmentTree::Context& context : segment.contexts) {
      costs_[*node++] += context.costs * placement.runs;
    }
  }
  // Unlike clear, this keeps the table's memory.
  placements_.erase(placements_.begin(), placements_.end());
  placed_nodes_.clear();
}

void ContextCounter::Fold(std::vector<bool> kept, Labels::Id folded) {
  kept[0] = true;
  for (const std::vector<uint32_t>* stack : stacks_) {
    for (const uint32_t node : *stack) kept[node] = true;
  }
  const ContextTree old = std::exchange(tree_, {});
  const std::vector<Costs> old_costs = std::exchange(costs_, {costs_[0]});
  costs_.reserve(old_costs.size());
  std::vector<uint32_t> moved_to(old.size());
  for (size_t i = 1; i < old.size(); ++i) {
    if (!kept[i] && folded == Labels::kNone) continue;
    const uint32_t parent = moved_to[old.parent(i)];
    moved_to[i] = kept[old.parent(i)] ? Child(parent, kept[i] ? old.label(i) : folded) : parent;
    costs_[moved_to[i]] += old_costs[i];
  }
  for (std::vector<uint32_t>* stack : stacks_) {
    for (uint32_t& node : *stack) node = moved_to[node];
  }
}

}  // namespace startrail
