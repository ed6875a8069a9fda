// startrail script: the heap page's scripts, over a trace and without a browser.
#include <iostream>
#include <string>
#include <vector>

#include "tools/cli/script_arguments.h"
#include "tools/command/command.h"
#include "tools/command/progress.h"
#include "tools/command/trace_argument.h"
#include "tools/heap_viewer/script_files.h"
#include "tools/heap_viewer/script_manager.h"
#include "tools/heap_viewer/trace_tap.h"

namespace startrail {
namespace {

class Script : public Command {
  static constexpr size_t kMaxHeldBytes = size_t{16} << 20;

  void Declare(Arguments& arguments) override {
    trace_.Declare(arguments);
    arguments.Add("SCRIPT", paths_, "Python files, or example:NAME for one that is built in");
    arguments.Add("--break", break_, "End at the first pause; by default, report it and go on");
    DeclareScriptSettings(arguments, settings_);
  }

  int Run() override {
    viewer::HeapViewState view_state;
    viewer::ScriptManager scripts(
        view_state, settings_,
        [&](viewer::Voice voice, std::string_view text) { Print(voice, text); });
    for (const std::string& given : paths_) {
      absl::StatusOr<std::string> path = viewer::FindScript(given);
      if (path.ok()) path = scripts.Add(*path);
      if (!path.ok()) return Fail(path.status());
    }
    const absl::StatusOr<std::unique_ptr<TraceReader>> reader = trace_.Open();
    if (!reader.ok()) return FailToOpen(reader.status());
    viewer::HeapSource source;
    viewer::TraceTap tap((*reader)->header(), trace_.name(), /*keep_dumps=*/false,
                         [&](const viewer::HeapSource& read) { source = read; });
    Replay(**reader, tap).IgnoreError();  // it needs no event
    const std::shared_ptr<viewer::History>& history = source.history;
    ForbidProgress();
    for (const std::string& notice : history->notices()) Warn(notice);
    if (history->size() == 0) {
      Warn(trace_.name() + " has no heap layout; " + source.why_no_layout);
      return (*reader)->summary().problems.empty() ? kExitFailed : kExitDamaged;
    }
    view_state.player.Open(history, 0, /*filtered=*/false, /*playing=*/false);
    Play(view_state, scripts);
    if (scripts.any_failed()) return kExitFailed;
    return history->notices().empty() ? kExitOk : kExitDamaged;
  }

  void Play(viewer::HeapViewState& view_state, viewer::ScriptManager& scripts) {
    viewer::HeapViewState::Lock lock(view_state.mutex);
    viewer::Player& player = view_state.player;
    player.SetRate(0);
    player.IgnoreDelays();
    // Scripts start with the first event before them, and their filters apply to that one too.
    view_state.Advance();
    scripts.Work(lock, /*with_events=*/false);
    if (!player.moving()) player.PlayFromStart();
    while (scripts.enabled_count() != 0 && Flush()) {
      player.Play();
      const std::shared_ptr<const viewer::ShownEvent> before = player.shown();
      view_state.Advance();
      if (player.shown() == before) break;
      scripts.Work(lock);
      if (player.playing()) continue;
      // A script may look at other events while it has paused.
      while (player.moving() && Flush()) {
        view_state.Advance();
        scripts.Work(lock);
      }
      if (player.playing()) continue;
      Flush();
      Warn("paused at event " + std::to_string(player.shown()->index));
      if (break_) break;
    }
    scripts.Finish(lock);
    Flush();
  }

  // Held until the script has returned, or a slow reader would use up its time.
  void Print(viewer::Voice voice, std::string_view text) {
    if (voice == viewer::Voice::kOutput) held_ += text;
    if (voice != viewer::Voice::kOutput || held_.size() > kMaxHeldBytes) Flush();
    if (voice != viewer::Voice::kOutput) std::cerr << text;
  }

  bool Flush() { return static_cast<bool>(std::cout << std::exchange(held_, {}) << std::flush); }

  TraceArgument trace_;
  std::vector<std::string> paths_;
  bool break_ = false;
  viewer::ScriptSettings settings_;
  std::string held_;
};

const RegisterCommand<Script> kScript("script", "Run Python scripts over a trace's heap layouts");

}  // namespace
}  // namespace startrail
