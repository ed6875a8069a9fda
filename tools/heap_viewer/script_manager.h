// The list of scripts. It keeps each in step with its file and with the event that is shown.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "tools/heap_viewer/script_runner.h"

namespace startrail::viewer {

// What the command line says about running scripts.
struct ScriptSettings {
  std::string python;          // empty for $STARTRAIL_PYTHON, or else python3
  uint64_t limit_seconds = 5;  // for one event; 0 for no limit
};

// Every call needs the view state's lock. Those that take it run Python, and are for one thread.
class ScriptManager {
 public:
  static constexpr size_t kMaxScripts = 100;
  // Loading and commands may take this many times the limit, as imports are slow.
  static constexpr uint64_t kSlowFactor = 4;

  // `output` is called without the lock.
  ScriptManager(HeapViewState& view_state, const ScriptSettings& settings,
                const ScriptProcess::Output& output);

  // Takes a path from FindScript, and enables the script. The others take its name in the list.
  absl::StatusOr<std::string> Add(const std::string& path);
  absl::Status Enable(const std::string& name, bool enabled);
  absl::Status Remove(const std::string& name);
  absl::StatusOr<std::string> PathOf(const std::string& name) const;
  // The file has been saved from the page.
  void Reread(const std::string& name);
  void Command(std::string source) { commands_.push_back(std::move(source)); }

  // Loads, unloads, and hands over the event shown, until nothing is left. Gives whether it did
  // any.
  bool Work(HeapViewState::Lock& lock, bool with_events = true);
  // Looks for changed files, and at the idle process. Gives whether anything changed.
  bool Poll(HeapViewState::Lock& lock);
  // Closes all scripts, and ends Python.
  void Finish(HeapViewState::Lock& lock);

  bool busy() const;
  size_t enabled_count() const;
  bool any_failed() const;
  std::vector<JsonObject> List() const;

 private:
  struct Script {
    std::string name;
    std::string path;
    std::string text = {};
    std::string comment = {};
    std::string unreadable = {};  // why
    std::string last_polled = {};
    uint64_t revision = 1;  // rises with each reason to load it anew
    bool enabled = true;
    bool removed = false;
    bool modified = false;  // since it last ran
    ScriptRunner::Outcome failure = {};
    // What Python has: the revision, or 0, the history that it began with, and its last event.
    uint64_t loaded_revision = 0;
    const History* history = nullptr;
    uint64_t seen_serial = 0;
  };
  enum class Duty : uint8_t { kNone, kUnload, kLoad, kEvent };

  Script* Find(const std::string& name) const;
  Duty DutyOf(const Script& script) const;
  void Perform(Duty duty, Script& script, HeapViewState::Lock& lock);
  static void TakeText(Script& script, const absl::StatusOr<std::string>& text);
  void Report(const std::string& heading, const ScriptRunner::Outcome& outcome,
              HeapViewState::Lock& lock);

  HeapViewState& view_state_;
  const uint64_t limit_seconds_;
  const ScriptProcess::Output output_;
  ScriptRunner runner_;
  std::deque<std::unique_ptr<Script>> scripts_;  // only Work takes any out
  std::deque<std::string> commands_;
  bool working_ = false;
};

}  // namespace startrail::viewer
