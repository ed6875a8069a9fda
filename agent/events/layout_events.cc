#include "agent/events/layout_events.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "agent/core/session.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "proto/layout_codec.h"

namespace startrail {
namespace {

LiveInfo DescribeJvm(Session& session) {
  LiveInfo info;
  info.jvm = session.run().jvm;
  info.command_line = absl::StrJoin(session.run().command_line, " ");
  info.collector = CollectorName(session.structs(), FindCollector(session.structs()));
  info.process_id = getpid();
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  info.start_unix_nanos = now.count() - session.recorder().Now();
  return info;
}

}  // namespace

auto LayoutEvents::Charge() {
  charged_since_ = session().recorder().Now();
  return absl::Cleanup([this, since = *charged_since_] {
    compensation_ += session().recorder().Now() - since;
    charged_since_.reset();
  });
}

std::string_view LayoutEvents::Snapshot::Encoded() {
  if (bytes.empty()) bytes = EncodeLayout(layout);
  return bytes;
}

absl::Status LayoutEvents::Start() {
  const RecordType* type = session().spec().schema.Find("HeapLayout");
  counts_only_ = type != nullptr && type->counted;
  in_trace_ = type != nullptr && !type->counted;
  records_tiles_ = in_trace_ && type->FindField("snapshot");
  const std::string& address = session().options().listen;
  if (address.empty()) return absl::OkStatus();
  // -Xcheck:jni would complain of a changed signal handler, on the program's stdout.
  const bool checks_handlers = VmFlags(session().structs()).GetBool("CheckJNICalls") != false;
  absl::StatusOr<std::unique_ptr<LiveServer>> server = LiveServer::Open(address, !checks_handlers);
  if (!server.ok()) return server.status();
  server_ = *std::move(server);
  if (const std::string note = server_->note(); !note.empty()) on_note(note);
  return Listen();
}

// Any sooner, a viewer's pause could stop the thread that must notice the end of an attach.
void LayoutEvents::OnReady() {
  if (server_ == nullptr) return;
  const absl::Status status = server_->Start(DescribeJvm(session()), [this] {
    const std::lock_guard lock(mutex_);
    if (!in_pause_) GreetViewer();
  });
  if (status.ok()) return;
  on_note(std::string(status.message()));
  server_->Stop("");
}

void LayoutEvents::OnVmDeath(Jni /*jni*/) {
  if (server_ != nullptr) server_->Stop("the JVM has exited");
}

void LayoutEvents::OnDetach(Jni /*jni*/) {
  if (server_ != nullptr) server_->Stop("the agent has detached from the JVM");
}

LayoutSampler& LayoutEvents::sampler() {
  if (sampler_) return *sampler_;
  LayoutSampler& sampler = sampler_.emplace(session().structs());
  const auto untraced = [&](const char* reason, const char* what, const std::string& why) {
    if (!in_trace_ || why.empty()) return;
    session().Untraced(reason, what + why);
  };
  untraced("gc-layout", "HeapLayout has only totals: ", sampler.fallback());
  untraced("gc-layout-kind", "HeapLayout does not tell minor from major: ", sampler.why_no_kinds());
  return sampler;
}

LayoutEvents::Snapshot LayoutEvents::Take() {
  const uint64_t now = session().recorder().Now();
  Snapshot snapshot{sampler().Take()};
  snapshot.layout.time = now;
  snapshot.layout.compensation = compensation_ + (now - charged_since_.value_or(now));
  snapshot.layout.pause = pauses_;
  return snapshot;
}

void LayoutEvents::Record(Snapshot& snapshot) {
  const HeapLayout& layout = snapshot.layout;
  session().recorder().Emit(
      RecordId::kHeapLayout,
      {layout.time, LayoutEventName(layout.event), layout.pause, layout.collector, layout.cause,
       layout.used, layout.committed, layout.compensation, layout.fallback,
       records_tiles_ ? snapshot.Encoded() : ""});
}

void LayoutEvents::GreetViewer() {
  std::optional<Snapshot> snapshot;
  server_->feed().Greet([&] { return snapshot.emplace(Take()).Encoded(); });
}

void LayoutEvents::OnPauseStart() {
  {
    const std::lock_guard lock(mutex_);
    in_pause_ = true;
  }
  ++pauses_;
  start_.reset();
  if (counts_only_) session().recorder().Emit(RecordId::kHeapLayout, {});
  watched_ = (in_trace_ && session().recorder().active()) || has_viewer();
  if (!watched_) return;
  const auto charge = Charge();
  sampler().BeginPause();
  using enum LayoutEvent;
  if (in_trace_ || std::ranges::any_of(std::array{kMinorStart, kMajorStart, kOtherStart},
                                       [&](auto event) { return server_->feed().Wants(event); })) {
    start_ = Take();
  }
}

void LayoutEvents::OnPauseOver() {
  if (!watched_) return;
  const auto charge = Charge();
  events_ = sampler().EndPause();
  if (!start_) return;
  start_->layout.event = events_.start;
  start_->layout.cause = events_.cause;
  if (in_trace_) Record(*start_);
}

void LayoutEvents::OnPauseEnd() {
  if (counts_only_) session().recorder().Emit(RecordId::kHeapLayout, {});
  if (watched_) {
    const auto charge = Charge();
    std::optional<Snapshot> taken;
    const auto end = [&]() -> Snapshot& {
      if (taken) return *taken;
      taken = Take();
      taken->layout.event = events_.end;
      taken->layout.cause = events_.cause;
      return *taken;
    };
    if (in_trace_) Record(end());
    if (has_viewer()) {
      server_->feed().Offer(events_.start, [&] { return start_ ? start_->Encoded() : ""; });
      server_->feed().Offer(events_.end, [&] { return end().Encoded(); });
    }
    start_.reset();
  }
  const std::lock_guard lock(mutex_);
  in_pause_ = false;
  if (has_viewer()) GreetViewer();
}

}  // namespace startrail
