// The heap page's model: its sources, its connection, and the thread that plays events to scripts.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "tools/heap_viewer/console.h"
#include "tools/heap_viewer/heap_view_state.h"
#include "tools/heap_viewer/script_manager.h"
#include "tools/heap_viewer/trace_tap.h"

namespace startrail::viewer {

class Watch {
 public:
  // What the page has already, so that it need not be sent again.
  struct Known {
    uint64_t version = 0;
    uint64_t frame = 0;
    uint64_t scripted = 0;
    uint64_t lines = 0;
  };

  explicit Watch(const ScriptSettings& settings);
  ~Watch();

  // These four take the view state's lock themselves. A file with nothing of the heap is ignored.
  void AddFile(const HeapSource& source);
  // A JVM that was connected before goes on with its history.
  absl::Status Connect(const std::string& address, const std::string& token, bool paused,
                       std::chrono::milliseconds patience = {});
  void Disconnect();
  // Waits a little for a version other than the known one.
  JsonObject AwaitState(const Known& known);

  // The rest need the lock.
  void Select(size_t source);
  const std::vector<HeapSource>& sources() const { return sources_; }
  HeapViewState& view_state() { return view_state_; }
  ScriptManager& scripts() { return scripts_; }
  Console& console() { return console_; }

 private:
  void Run();
  void Open(const HeapSource& source, size_t first, bool playing);
  void DropLink();
  JsonObject LinkJson() const;

  HeapViewState view_state_;
  Console console_;
  ScriptManager scripts_;
  std::vector<HeapSource> sources_;
  std::mutex connecting_;  // comes before the view state's lock
  std::unique_ptr<LiveLink> link_;
  std::string address_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace startrail::viewer
