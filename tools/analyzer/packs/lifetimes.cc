// Pairs each object's allocation with its free, and sums up what became of each space's objects.
#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/collections.h"
#include "tools/analyzer/model/field_reader.h"
#include "tools/analyzer/pipeline.h"

namespace startrail {
namespace {

// The JVM reports a free some time after the pause that found the object dead, so a pause is
// summed up only when the next one starts.
class Lifetimes : public Transformer {
 public:
  explicit Lifetimes(SpaceRule rule) : rule_(std::move(rule)) {}

  Needs needs() const override {
    Needs needs{.optional_events = {kLifetimeNeeds.begin(), kLifetimeNeeds.end()}};
    needs.observed = {"ObjectAlloc", "ObjectFree", "GCStart", "GCFinish"};
    return needs;
  }

  void Start(const TraceView& trace) override {
    const Schema& schema = trace.header.schema;
    if (!UnmetNeeds(schema, kLifetimeNeeds).empty()) return;
    program_ = &trace.program;
    allocation_ = {schema, "ObjectAlloc"};
    free_ = {schema, "ObjectFree"};
  }

  void Observe(ThreadId /*thread*/, const Record& record) override {
    if (program_ == nullptr) return;
    if (record.type == allocation_.type) return Allocate(record);
    if (record.type == free_.type) return Free(free_.object.Read(record));
    if (record.type->name == "GCFinish") return collections_.OnPauseEnd(record);
    SumUp(collections_.OnPauseStart());
    clock_at_pause_ = clock_;
    for (Population& space : spaces_) space.young.emplace_back();
  }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    method_spaces_.clear();
  }

  void Contribute(Profile& profile, bool last) override {
    if (last) SumUp(collections_.OnEnd());
    for (size_t i = 0; i < spaces_.size(); ++i) {
      profile.lifetimes[i] = std::exchange(spaces_[i].found, {});
    }
  }

 private:
  struct Object {
    uint64_t birth;  // by the clock, without its own bytes
    uint64_t size;
    uint32_t cohort;
    Space space;
  };
  struct Cohort {
    uint64_t objects = 0;
    uint64_t bytes = 0;
  };
  struct Population {
    std::deque<Cohort> young = {
        Cohort()};  // from the first cohort that has not outlived a collection
    uint64_t old_bytes = 0;
    LifetimeProfile found;
  };

  std::array<Population*, 2> PopulationsOf(const Object& object) {
    return {&spaces_[static_cast<size_t>(Space::kWhole)],
            &spaces_[static_cast<size_t>(object.space)]};
  }

  void Allocate(const Record& record) {
    const auto method = allocation_.method.Read<MethodId>(record);
    const auto [space, added] = method_spaces_.try_emplace(method, Space::kLib);
    if (added && rule_.Contains(Space::kApp, program_->ClassOf(method)))
      space->second = Space::kApp;
    const uint64_t size = allocation_.size.Read(record);
    const Object object{clock_ += size, size, collections_.cohort(), space->second};
    if (!objects_.emplace(allocation_.object.Read(record), object).second) return;
    for (Population* population : PopulationsOf(object)) {
      ++population->young.back().objects;
      population->young.back().bytes += size;
    }
  }

  void Free(uint64_t id) {
    const auto found = objects_.find(id);
    if (found == objects_.end()) return;  // born before the recording began
    const Object object = found->second;
    objects_.erase(found);
    freed_.push_back(object);
    collections_.OnFree(object.cohort);
    // A concurrent collector can free an object that has seen no pause.
    const bool saw_pause = object.cohort < collections_.cohort();
    const uint64_t lifetime = (saw_pause ? clock_at_pause_ : clock_) - object.birth;
    for (Population* population : PopulationsOf(object)) {
      ++population->found
            .deaths[std::ranges::lower_bound(kLifetimeBounds, lifetime) - kLifetimeBounds.begin()];
      population->found.lifetime_sum += static_cast<double>(lifetime);
    }
  }

  void SumUp(Collections::Survival survival) {
    CountSurvivors(survival.before);
    for (const Object& object : freed_) {
      for (Population* population : PopulationsOf(object)) {
        if (object.cohort < old_cohorts_) {
          population->old_bytes -= object.size;
          continue;
        }
        Cohort& cohort = population->young[object.cohort - old_cohorts_];
        --cohort.objects;
        cohort.bytes -= object.size;
        ++population->found.met_collection;
      }
    }
    freed_.clear();
    CountSurvivors(survival.after);
  }

  void CountSurvivors(uint32_t cohorts) {
    if (cohorts <= old_cohorts_) return;
    for (Population& space : spaces_) {
      for (uint32_t i = old_cohorts_; i < cohorts; ++i) {
        space.found.met_collection += space.young.front().objects;
        space.found.survived += space.young.front().objects;
        space.old_bytes += space.young.front().bytes;
        space.young.pop_front();
      }
      space.found.live_bytes = std::max(space.found.live_bytes.value_or(0), space.old_bytes);
    }
    old_cohorts_ = cohorts;
  }

  const SpaceRule rule_;
  const Program* program_ = nullptr;  // null if the trace lacks what lifetimes need
  SiteEvent allocation_;
  SiteEvent free_;

  absl::flat_hash_map<MethodId, Space> method_spaces_;
  absl::flat_hash_map<uint64_t, Object> objects_;  // those not yet freed
  std::array<Population, kSpaces.size()> spaces_;
  uint64_t clock_ = 0;  // bytes allocated
  uint64_t clock_at_pause_ = 0;
  Collections collections_;
  std::vector<Object> freed_;  // since the latest pause
  uint32_t old_cohorts_ = 0;
};

const RegisterOperation kLifetimesOperation({
    .name = "transformers.lifetimes",
    .summary = "pairs each allocation with its free",
    .create =
        [](Assembly& assembly, const std::vector<OperationOption>&) {
          return std::make_unique<Lifetimes>(assembly.pipeline().rule);
        },
});

}  // namespace
}  // namespace startrail
