#include "tools/analyses/site_lifetimes.h"

#include <algorithm>

namespace startrail {

AllocationFates& AllocationFates::operator+=(const AllocationFates& other) {
  objects += other.objects;
  bytes += other.bytes;
  freed += other.freed;
  survivors += other.survivors;
  lifetimes += other.lifetimes;
  longest = std::max(longest, other.longest);
  return *this;
}

Needs SiteLifetimes::needs() const {
  if (!blame_) return {.observed = {"ObjectAlloc", "ObjectFree", "GCStart", "GCFinish"}};
  return {.flow = true,
          .flow_calls = 0,
          .records = std::vector<std::string_view>{"ObjectAlloc"},
          .observed = {"ObjectFree", "GCStart", "GCFinish"}};
}

void SiteLifetimes::Start(const TraceView& trace) {
  program_ = &trace.program;
  allocations_.emplace(trace);
  if (blame_) app_.emplace(trace.program, *blame_);
}

std::unique_ptr<Shard> SiteLifetimes::OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) {
  if (!blame_) return nullptr;
  return std::make_unique<RecordsWithStack>(
      decoder, [this](const Record& record, std::span<const Frame> stack) {
        Allocation allocation = allocations_->Read(record, MethodId::kNone);
        allocation.site = app_->Blame(allocation.site, stack);
        OnAllocation(allocation);
      });
}

// The agent writes out all threads' logs before a GCStart, so the trace's order is good enough.
void SiteLifetimes::Observe(ThreadId /*thread*/, const Record& record) {
  if (allocations_->IsAllocation(record)) {
    OnAllocation(allocations_->Read(record, MethodId::kNone));
  } else if (record.type->name == "ObjectFree") {
    OnFree(ObjectId{record.Get("obj_id").number});
  } else if (record.type->name == "GCStart") {
    JudgeFreed(collections_.OnPauseStart());
    last_collection_ = now_;
  } else {
    collections_.OnPauseEnd(record);
  }
}

void SiteLifetimes::OnAllocation(const Allocation& allocation) {
  const auto [number, added] = row_numbers_.try_emplace(
      std::tuple(allocation.site.method, allocation.site.offset, allocation.class_id));
  if (added) {
    number->second = row_of_(*program_, allocation.site, allocation.class_id);
    rows_.resize(std::max<size_t>(rows_.size(), number->second + 1));
  }
  rows_[number->second] += {.objects = 1, .bytes = allocation.size};
  now_ += allocation.size;
  living_[allocation.object] = {now_, number->second, collections_.cohort()};
}

void SiteLifetimes::OnFree(ObjectId object) {
  const auto found = living_.find(object);
  if (found == living_.end()) return;  // allocated before the window, or by the JVM
  const Birth& birth = found->second;
  const uint64_t lifetime = last_collection_ - std::min(last_collection_, birth.time);
  rows_[birth.row] += {.freed = 1, .lifetimes = static_cast<double>(lifetime), .longest = lifetime};
  collections_.OnFree(birth.cohort);
  freed_.push_back(birth);
  living_.erase(found);
}

void SiteLifetimes::JudgeFreed(Collections::Survival survival) {
  old_cohorts_ = std::max(old_cohorts_, survival.before);
  for (const Birth& birth : freed_) {
    if (birth.cohort < old_cohorts_) ++rows_[birth.row].survivors;
  }
  freed_.clear();
  old_cohorts_ = std::max(old_cohorts_, survival.after);
}

void SiteLifetimes::OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) {
  row_numbers_.clear();
  if (app_) app_->ForgetIds();
}

void SiteLifetimes::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                           const Coverage& /*coverage*/) {
  JudgeFreed(collections_.OnEnd());
  for (const auto& [object, birth] : living_) {
    if (birth.cohort < old_cohorts_) ++rows_[birth.row].survivors;
  }
  living_ = {};
}

}  // namespace startrail
