// Takes a snapshot of the heap's layout at the start and the end of each pause, for the trace and
// for the viewer of listen=. See docs/heap-layout.md.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "agent/core/event_source.h"
#include "agent/hotspot/drivers/layout_sampler.h"
#include "agent/live/live_server.h"
#include "agent/sinks/message.h"

namespace startrail {

class LayoutEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnReady() override;
  void OnVmDeath(Jni jni) override;
  void OnDetach(Jni jni) override;

  // GcEvents calls these in turn for each pause: after GCStart, before GCFinish, and after it. Some
  // collectors settle a pause's kind only inside it, so the first snapshot waits for the second
  // call. A viewer holds the JVM in the third, where the program cannot tell start from end.
  void OnPauseStart();
  void OnPauseOver();
  void OnPauseEnd();

  // Tells the user where to connect.
  std::function<void(const std::string&)> on_note = PrintMessage;

 private:
  struct Snapshot {
    HeapLayout layout;
    std::string bytes = {};  // once needed

    std::string_view Encoded();
  };
  // The life of its result is added to the time that the agent has held the JVM for.
  auto Charge();

  bool has_viewer() const { return server_ != nullptr && server_->feed().connected(); }
  // Waits for its first use: the heap does not exist at Start, and may never be looked at.
  LayoutSampler& sampler();
  Snapshot Take();
  void Record(Snapshot& snapshot);
  void GreetViewer();

  bool in_trace_ = false;
  bool counts_only_ = false;
  bool records_tiles_ = false;
  std::unique_ptr<LiveServer> server_;

  // In a pause, what follows belongs to the thread that runs it. Between pauses, the server's
  // thread may take the lock to show a new viewer the heap.
  std::mutex mutex_;
  bool in_pause_ = false;
  std::optional<LayoutSampler> sampler_;
  uint64_t pauses_ = 0;
  uint64_t compensation_ = 0;
  std::optional<uint64_t> charged_since_;
  bool watched_ = false;  // this pause is of use to the trace or a viewer
  PauseEvents events_;
  std::optional<Snapshot> start_;
};

}  // namespace startrail
