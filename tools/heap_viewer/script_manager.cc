#include "tools/heap_viewer/script_manager.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "tools/heap_viewer/script_files.h"

namespace startrail::viewer {
namespace {

constexpr uint64_t kMaxLimitSeconds = 1'000'000;
constexpr const char* kConsoleName = "the console";

std::string Interpreter(const ScriptSettings& settings) {
  if (!settings.python.empty()) return settings.python;
  const char* named = std::getenv("STARTRAIL_PYTHON");
  return named != nullptr && *named != '\0' ? named : "python3";
}

absl::Status NotListed(const std::string& name) {
  return absl::NotFoundError("There is no script " + name + " in the list.");
}

}  // namespace

ScriptManager::ScriptManager(HeapViewState& view_state, const ScriptSettings& settings,
                             const ScriptProcess::Output& output)
    : view_state_(view_state),
      limit_seconds_(std::min(settings.limit_seconds, kMaxLimitSeconds)),
      output_(output),
      runner_(view_state, Interpreter(settings), output) {}

ScriptManager::Script* ScriptManager::Find(const std::string& name) const {
  for (const std::unique_ptr<Script>& script : scripts_) {
    if (script->name == name && !script->removed) return script.get();
  }
  return nullptr;
}

absl::StatusOr<std::string> ScriptManager::Add(const std::string& path) {
  for (const std::unique_ptr<Script>& script : scripts_) {
    if (script->path != path || script->removed) continue;
    return absl::AlreadyExistsError(script->name + " is in the list already.");
  }
  if (scripts_.size() >= kMaxScripts) return absl::OutOfRangeError("100 scripts is the most.");
  const absl::StatusOr<std::string> text = ReadScript(path);
  if (!text.ok()) return text.status();
  // Through JSON and back, a name must stay the same.
  const std::string base = EscapeText(path.substr(path.rfind('/') + 1));
  std::string name = base;
  for (int number = 2; Find(name) != nullptr; ++number)
    name = absl::StrCat(base, " (", number, ")");
  TakeText(*scripts_.emplace_back(std::make_unique<Script>(Script{name, path})), text);
  return name;
}

absl::Status ScriptManager::Enable(const std::string& name, bool enabled) {
  Script* script = Find(name);
  if (script == nullptr) return NotListed(name);
  if (std::exchange(script->enabled, enabled) == enabled || !enabled) return absl::OkStatus();
  TakeText(*script, ReadScript(script->path));
  ++script->revision;
  script->failure = {};
  return absl::OkStatus();
}

absl::Status ScriptManager::Remove(const std::string& name) {
  Script* script = Find(name);
  if (script == nullptr) return NotListed(name);
  script->enabled = false;
  script->removed = true;
  return absl::OkStatus();
}

absl::StatusOr<std::string> ScriptManager::PathOf(const std::string& name) const {
  const Script* script = Find(name);
  if (script == nullptr) return NotListed(name);
  return script->path;
}

void ScriptManager::Reread(const std::string& name) {
  if (Script* script = Find(name)) TakeText(*script, ReadScript(script->path));
}

// While its file cannot be read, a script keeps the text that it had.
void ScriptManager::TakeText(Script& script, const absl::StatusOr<std::string>& text) {
  script.unreadable = std::string(text.status().message());
  if (!text.ok() || *text == script.text) return;
  script.text = *text;
  script.comment = FirstComment(*text);
  script.modified = true;
  ++script.revision;
  // One that was disabled by its own fault gets another try.
  script.enabled |= !std::exchange(script.failure, {}).fault.empty();
}

ScriptManager::Duty ScriptManager::DutyOf(const Script& script) const {
  const ShownEvent* shown = view_state_.player.shown().get();
  if (script.loaded_revision == 0) {
    return script.enabled && shown != nullptr ? Duty::kLoad : Duty::kNone;
  }
  if (!script.enabled || script.loaded_revision != script.revision ||
      script.history != view_state_.player.history()) {
    return Duty::kUnload;
  }
  return shown != nullptr && script.seen_serial != shown->serial ? Duty::kEvent : Duty::kNone;
}

void ScriptManager::Perform(Duty duty, Script& script, HeapViewState::Lock& lock) {
  ScriptRunner::Call call{"event", script.name, limit_seconds_};
  const uint64_t revision = duty == Duty::kLoad ? script.revision : script.loaded_revision;
  if (duty == Duty::kEvent) {
    script.seen_serial = view_state_.player.shown()->serial;
  } else if (duty == Duty::kUnload) {
    call = {"unload", script.name, limit_seconds_ * kSlowFactor};
  } else {
    call = {"load", script.name, limit_seconds_ * kSlowFactor, script.path, script.text};
    script.history = view_state_.player.history();
    script.seen_serial = 0;
    script.modified = false;
  }
  const ScriptRunner::Outcome outcome = runner_.Run(call, lock);
  script.loaded_revision = duty == Duty::kUnload || !outcome.fault.empty() ? 0 : revision;
  if (outcome.fault.empty()) return;
  // The fault of a text that has been replaced meanwhile is not held against the new one.
  if (revision == script.revision) {
    script.enabled = false;
    script.failure = outcome;
  }
  Report(script.name + (outcome.hung ? " hung" : " failed") +
             (script.enabled ? ":" : ", and is disabled:"),
         outcome, lock);
}

void ScriptManager::Report(const std::string& heading, const ScriptRunner::Outcome& outcome,
                           HeapViewState::Lock& lock) {
  if (outcome.process_lost) {
    for (const std::unique_ptr<Script>& script : scripts_) script->loaded_revision = 0;
  }
  const bool restarts = outcome.process_lost && enabled_count() != 0;
  lock.unlock();
  output_(Voice::kError, heading + (heading.empty() ? "" : "\n") + outcome.fault);
  if (restarts) output_(Voice::kNote, "The other scripts start afresh in a new Python.\n");
  lock.lock();
}

bool ScriptManager::Work(HeapViewState::Lock& lock, bool with_events) {
  bool worked = false;
  for (working_ = true;; worked = true) {
    std::erase_if(scripts_,
                  [](const auto& each) { return each->removed && each->loaded_revision == 0; });
    // In the order of the duties, so that a name or a space is free before another takes it.
    Script* next = nullptr;
    for (const std::unique_ptr<Script>& script : scripts_) {
      const Duty duty = DutyOf(*script);
      if (duty == Duty::kNone || (duty == Duty::kEvent && !with_events)) continue;
      if (next == nullptr || duty < DutyOf(*next)) next = script.get();
    }
    if (next != nullptr) {
      Perform(DutyOf(*next), *next, lock);
      continue;
    }
    if (commands_.empty() || view_state_.player.moving()) break;
    const ScriptRunner::Call call{"command", kConsoleName, limit_seconds_ * kSlowFactor, "",
                                  std::move(commands_.front())};
    commands_.pop_front();
    const ScriptRunner::Outcome outcome = runner_.Run(call, lock);
    if (!outcome.fault.empty()) Report("", outcome, lock);
  }
  working_ = false;
  return worked;
}

bool ScriptManager::Poll(HeapViewState::Lock& lock) {
  const ScriptRunner::Outcome outcome = runner_.Check(lock);
  if (outcome.process_lost) {
    // It cannot be told whose thread did it, and a new start would only repeat it.
    for (const std::unique_ptr<Script>& script : scripts_) {
      if (script->loaded_revision != 0 && std::exchange(script->enabled, false)) {
        script->failure = outcome;
      }
    }
    Report("Python ended between two calls, so all scripts are disabled:", outcome, lock);
  }
  bool changed = outcome.process_lost;
  for (const std::unique_ptr<Script>& script : scripts_) {
    const absl::StatusOr<std::string> text = ReadScript(script->path);
    // Only what is seen twice counts, as an editor may be halfway through saving.
    const std::string seen = text.value_or(std::string(text.status().message()));
    if (script->removed || std::exchange(script->last_polled, seen) != seen) continue;
    changed |= text.ok() ? seen != script->text || !script->unreadable.empty()
                         : seen != script->unreadable;
    TakeText(*script, text);
  }
  return changed;
}

void ScriptManager::Finish(HeapViewState::Lock& lock) {
  commands_.clear();
  for (const std::unique_ptr<Script>& script : scripts_) script->enabled = false;
  Work(lock);
  runner_.Stop(lock);
}

bool ScriptManager::busy() const {
  return working_ || !commands_.empty() ||
         std::ranges::any_of(scripts_, [&](auto& each) { return DutyOf(*each) != Duty::kNone; });
}

size_t ScriptManager::enabled_count() const {
  return std::ranges::count_if(scripts_, [](const auto& each) { return each->enabled; });
}

bool ScriptManager::any_failed() const {
  return std::ranges::any_of(scripts_, [](auto& each) { return !each->failure.fault.empty(); });
}

std::vector<JsonObject> ScriptManager::List() const {
  std::vector<JsonObject> list;
  for (const std::unique_ptr<Script>& script : scripts_) {
    if (script->removed) continue;
    const char* state = script->loaded_revision == 0 ? "waiting" : "running";
    if (!script->enabled) state = "disabled";
    if (!script->failure.fault.empty()) state = script->failure.hung ? "hung" : "failed";
    list.emplace_back()
        .Add("name", script->name)
        .Add("path", script->path)
        .Add("comment", script->comment)
        .Add("enabled", script->enabled)
        .Add("state", state)
        .Add("modified", script->modified && !script->enabled)
        .Add("unreadable", script->unreadable)
        .Add("fault", script->failure.fault);
  }
  return list;
}

}  // namespace startrail::viewer
