#include "tools/profiles/site_lifetimes.h"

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

class SiteLifetimes::RecordShard : public Shard {
 public:
  explicit RecordShard(SiteLifetimes& owner) : owner_(owner) {}
  void OnRecord(const Record& record) override { owner_.OnRecord(record); }

 private:
  SiteLifetimes& owner_;
};

void SiteLifetimes::Start(const TraceView& trace) {
  allocations_.emplace(trace);
  free_ = trace.header.schema.Find("ObjectFree");
  collection_ = trace.header.schema.Find("GCStart");
}

std::unique_ptr<Shard> SiteLifetimes::OpenShard(ThreadId /*thread*/,
                                                const FlowDecoder& /*decoder*/) {
  return std::make_unique<RecordShard>(*this);
}

// The agent writes out all threads' logs before a GCStart, so the trace's order is good enough.
void SiteLifetimes::OnRecord(const Record& record) {
  if (allocations_->IsAllocation(record)) {
    OnAllocation(allocations_->Read(record, MethodId::kNone));
  } else if (record.type == free_) {
    OnFree(ObjectId{record.Get("obj_id").number});
  } else if (record.type == collection_) {
    ++collections_;
    last_collection_ = now_;
  }
}

void SiteLifetimes::OnAllocation(const Allocation& allocation) {
  const auto [number, added] = site_numbers_.try_emplace(
      std::tuple(allocation.site.method, allocation.site.offset, allocation.class_id),
      sites_.size());
  if (added) sites_.push_back({allocation.site, allocation.class_id});
  sites_[number->second].fates += {.objects = 1, .bytes = allocation.size};
  now_ += allocation.size;
  living_[allocation.object] = {now_, number->second, collections_};
}

void SiteLifetimes::OnFree(ObjectId object) {
  const auto found = living_.find(object);
  if (found == living_.end()) return;  // allocated before the window, or by the JVM
  const Birth& birth = found->second;
  const uint64_t lifetime = last_collection_ - std::min(last_collection_, birth.time);
  sites_[birth.site].fates += {.freed = 1,
                               .survivors = collections_ - birth.collections > 1 ? 1U : 0U,
                               .lifetimes = static_cast<double>(lifetime),
                               .longest = lifetime};
  living_.erase(found);
}

void SiteLifetimes::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                           const Coverage& /*coverage*/) {
  for (const auto& [object, birth] : living_) {
    if (birth.collections < collections_) ++sites_[birth.site].fates.survivors;
  }
  living_ = {};
}

}  // namespace startrail
