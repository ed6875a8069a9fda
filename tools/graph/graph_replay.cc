#include "tools/graph/graph_replay.h"

#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

// Each time, the replay and its visitor take a look at all that they keep by site.
constexpr size_t kRetiredAtOnce = 1024;
constexpr size_t kMethodsForEachRetired = 32;

}  // namespace

GraphReplay::GraphReplay(StoredGraph& graph) : graph_(graph), program_(graph.trace().program) {
  const RunPart* const part = graph.trace().calls;
  if (part != nullptr && part->follows_calls()) named_.emplace().GrowTo(kGraphSiteLimit);
}

void GraphReplay::AddSites(const MethodSites& sites) {
  sites_.Add(sites);
  if (!named_) return;
  const RunPart& part = *graph_.trace().calls;
  const bool is_of_call =
      part.call && (part.call->start ? sites.method == part.call->start->method
                                     : MatchesMethod({part.call->methods}, program_, sites.method));
  const uint8_t named_by =
      (MatchesMethod(part.under, program_, sites.method) ? kByUnder : 0) | (is_of_call ? kByAt : 0);
  if (named_by != 0) (*named_)[sites.first] = named_by;
}

void GraphReplay::ForEachOpenSite(absl::FunctionRef<void(uint32_t& site)> visit) {
  for (auto& [id, thread] : threads_) {
    for (Frame& frame : thread.frames) visit(frame.site);
    for (Unborn& unborn : thread.unborn) visit(unborn.object.site);
  }
}

ForgottenCode GraphReplay::ForgetRetired() {
  ForgottenCode code{std::exchange(retired_, {})};
  ForEachOpenSite([&](uint32_t site) {
    const MethodSites* const sites = sites_.Find(site);
    if (sites != nullptr && code.classes.erase(sites->owner) != 0) retired_.insert(sites->owner);
  });
  code.methods = sites_.Of(code.classes);
  Remove(code);
  retired_due_ = retired_.size() + std::max({kRetiredAtOnce, threads_.size(),
                                             sites_.methods() / kMethodsForEachRetired});
  return code;
}

ForgottenCode GraphReplay::Evict(const MethodSites& sites) {
  ForgottenCode code{{}, sites_.Overlapping(sites)};
  ForEachOpenSite([&](uint32_t& site) { site = code.Has(site) ? 0 : site; });
  Remove(code);
  return code;
}

void GraphReplay::Remove(const ForgottenCode& code) {
  for (const MethodSites& sites : code.methods) {
    sites_.Remove(sites);
    if (named_) named_->Clear(sites.first, sites.first + 1);
  }
}

void GraphReplay::EnterNamed(uint32_t site) {
  if (!thread_->is_chosen) return;
  const uint8_t named_by = (*named_)[site % kGraphSiteLimit];
  const size_t below = thread_->frames.size();
  if ((named_by & kByUnder) != 0) thread_->under_at = std::min(thread_->under_at, below);
  const std::optional<ChosenCall>& call = graph_.trace().calls->call;
  if ((named_by & kByAt) != 0 && (!call->start || call->start->thread == moment_.thread) &&
      ++calls_for_at_ == (call->start ? call->start->calls_of_method : call->number)) {
    thread_->call_at = below;
  }
  moment_.chosen = IsInPart();
}

void GraphReplay::LeaveNamed() {
  for (size_t* const at : {&thread_->under_at, &thread_->call_at}) {
    if (*at == thread_->frames.size()) *at = SIZE_MAX;
  }
  moment_.chosen = IsInPart();
}

bool GraphReplay::IsInPart() const {
  if (!thread_->is_chosen || !named_) return thread_->is_chosen;
  const RunPart& part = *graph_.trace().calls;
  return (part.under.empty() || thread_->under_at != SIZE_MAX) &&
         (part.at.empty() || thread_->call_at != SIZE_MAX);
}

void GraphReplay::SwitchTo(ThreadId id) {
  if (thread_ != nullptr && id == moment_.thread) return;
  if (thread_ != nullptr && thread_->frames.empty() && thread_->unborn.empty())
    threads_.erase(moment_.thread);
  const auto [entry, added] = threads_.try_emplace(id);
  thread_ = &entry->second;
  const ChosenThreads* const chosen = graph_.trace().part;
  if (added) thread_->is_chosen = chosen == nullptr || chosen->Has(id);
  moment_.thread = id;
  moment_.chosen = IsInPart();
}

absl::Status GraphReplay::CheckTicks() const {
  if (merger_.missing_ticks() == 0) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      "the object graph lacks ", merger_.missing_ticks(),
      " allocations or writes, as a thread was stopped or its stack ran out in a probe"));
}

GraphObject GraphReplay::Describe(GraphObject::Origin origin, uint32_t id, uint32_t class_id,
                                  uint32_t length, uint32_t site) {
  CachedClass& type = classes_[class_id & (classes_.size() - 1)];
  if (type.id != class_id) {
    const ClassInfo& info = program_.Class(ClassId{class_id});
    type = {class_id, info.layout.value_or(ObjectLayout()), info.name.ends_with(']')};
  }
  if (origin == GraphObject::kArray && !type.is_array) origin = GraphObject::kInstance;
  GraphObject object{id, origin, ClassId{class_id}, length, type.layout.SizeOf(length), site};
  if (object.was_allocated()) moment_.bytes += object.size;
  object.born = moment_.bytes;
  object.chosen = moment_.chosen;
  return object;
}

GraphObject GraphReplay::TakeUnborn(uint32_t id, uint32_t class_id) {
  const std::vector<Frame>& frames = thread_->frames;
  const auto is_constructor = [&](const Frame& frame) {
    return program_.Method(sites_.SiteOf(frame.site).method).name == "<init>";
  };
  // Between its `new` and here there are only constructors, which have no receiver yet.
  if (std::vector<Unborn>& unborn = thread_->unborn;
      !unborn.empty() && unborn.back().object.class_id == ClassId{class_id}) {
    const auto above = std::span(frames).subspan(std::min(unborn.back().depth, frames.size()));
    if (std::ranges::all_of(above, [](const Frame& frame) { return frame.receiver == 0; })) {
      GraphObject object = unborn.back().object;
      object.id = id;
      unborn.pop_back();
      return object;
    }
  }
  // The JVM or native code has made it, for the nearest frame that is no constructor.
  const auto caller = std::ranges::find_if_not(frames.rbegin(), frames.rend(), is_constructor);
  return Describe(GraphObject::kInstance, id, class_id, 0,
                  caller == frames.rend() ? 0 : caller->site);
}

}  // namespace startrail
