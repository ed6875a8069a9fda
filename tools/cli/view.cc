// startrail view, startrail render
#include <unistd.h>

#include <algorithm>

#include "base/file_descriptor.h"
#include "base/files.h"
#include "tools/analyzer/escape.h"
#include "tools/cli/browser_launch.h"
#include "tools/cli/script_arguments.h"
#include "tools/command/output_argument.h"
#include "tools/command/progress.h"
#include "tools/command/space_arguments.h"
#include "tools/command/trace_argument.h"
#include "tools/heap/hprof_reader.h"
#include "tools/heap_viewer/heap_service.h"
#include "tools/viewer/server.h"
#include "tools/viewer/workspace.h"
#include "tools/walk/place.h"

namespace startrail {
namespace {

constexpr size_t kMaxLayoutBytes = size_t{8} << 20;

// What both commands take, and their one pass over each trace.
class ViewerCommand : public Command {
 protected:
  void DeclareSources(Arguments& arguments, const char* name, const char* help) {
    arguments.Add(name, paths_, help);
    arguments.Add("--only", only_, "Read just the given parts of split traces");
    spaces_.DeclareRule(arguments);
    DeclarePart(arguments, part_);
    arguments.Add("--layout", layout_path_,
                  "A layout that the page saved, in place of the overview");
    arguments.Add("--reread", limits_.reread_steps,
                  "The most steps of a trace to read again for one zoom; more is finer and slower");
  }

  absl::Status Open(SourcePath source_path) {
    if (absl::Status status = ReadLayout(); !status.ok()) return status;
    if (!part_.at.empty()) {
      if (absl::Status status = ParsePlace(part_.at).status(); !status.ok()) return status;
    }
    const ReadOptions options = InteractiveReadOptions(only_);
    viewer::IndexLimits limits = limits_;
    limits.memory /= std::clamp<size_t>(paths_.size(), 1, 8);
    std::vector<std::unique_ptr<viewer::Source>> sources;
    for (const std::string& path : paths_) {
      if (IsHprofFile(path)) {
        hprof_files_.push_back(path);
        continue;
      }
      absl::StatusOr<std::unique_ptr<viewer::Source>> source =
          viewer::Source::Open(path, options, limits, part_, spaces_.rule());
      if (!source.ok()) return source.status();
      has_database_ |= (*source)->database.has_value();
      if ((*source)->index != nullptr) traces_.push_back(path);
      sources.push_back(*std::move(source));
    }
    workspace_.emplace(std::move(sources), std::move(source_path));
    return absl::OkStatus();
  }

  // Gives the exit code that the traces' states call for.
  int Load(viewer::HeapService* heap = nullptr) {
    int code = kExitOk;
    size_t trace = 0;
    workspace_->Load([&](TraceReader& reader, Operation& operation) {
      const auto tap = heap != nullptr ? heap->Tap(traces_.at(trace++), reader.header()) : nullptr;
      code = std::max(
          code, ReplayAndWarn(reader, {&operation, tap.get()}, {.part = part_}, spaces_.filter()));
    });
    EndProgress();
    return code;
  }

  viewer::Workspace& workspace() { return *workspace_; }
  const std::string& layout() const { return layout_; }
  const std::vector<std::string>& paths() const { return paths_; }
  // What the page opens with, if it has a server. Steps starts at the chosen place.
  std::string FirstLayout() const {
    if (!layout_.empty() || part_.at.empty()) return layout_.empty() ? "null" : layout_;
    return R"({"panels":[],"page":"steps","pages":{"steps":{"place":)" + QuoteJson(part_.at) +
           "}}}";
  }
  bool has_database() const { return has_database_; }
  // Only the heap page shows these, so they are not in the workspace.
  const std::vector<std::string>& hprof_files() const { return hprof_files_; }

  std::vector<std::string> Inputs() const {
    std::vector<std::string> inputs = paths_;
    if (!layout_path_.empty()) inputs.push_back(layout_path_);
    return inputs;
  }

 private:
  absl::Status ReadLayout() {
    if (layout_path_.empty()) return absl::OkStatus();
    const absl::StatusOr<std::string> bytes = ReadFile(layout_path_, kMaxLayoutBytes + 1);
    if (!bytes.ok()) return Explained(layout_path_, bytes.status());
    layout_ = *bytes;
    if (layout_.starts_with("\xef\xbb\xbf")) layout_.erase(0, 3);
    const absl::Status status = layout_.size() > kMaxLayoutBytes - 3
                                    ? absl::InvalidArgumentError("a layout may take 8 MiB at most")
                                    : viewer::Workspace::CheckLayout(layout_);
    return status.ok() ? status : Explained(layout_path_, status);
  }

  std::vector<std::string> paths_;
  std::vector<std::string> traces_;  // these two are among the paths
  std::vector<std::string> hprof_files_;
  viewer::IndexLimits limits_;
  SpaceArguments spaces_;
  RunPart part_;
  bool only_ = false;
  bool has_database_ = false;
  std::string layout_path_;
  std::string layout_;
  std::optional<viewer::Workspace> workspace_;
};

class View : public ViewerCommand {
  void Declare(Arguments& arguments) override {
    DeclareSources(arguments, "[TRACE]",
                   "Traces, HPROF files, a Python profiler's results, or files of startrail db");
    arguments.Add("--source-path", source_paths_,
                  "Folders and jars with Java sources, joined by colons; may be repeated");
    arguments.Add("--port", port_, "The port on 127.0.0.1; by default, any free one");
    arguments.Add("--no-open", no_open_, "Only print the URL, and start no browser");
    arguments.Add("--heap", heap_.wanted, "Open on the heap page, which can connect to a JVM");
    arguments.Add("--connect", heap_.connect,
                  "Watch the heap of the JVM with this listen= address");
    arguments.Add("--pause", heap_.paused, "With --connect, start paused");
    arguments.Add("--scripts", heap_.script_folder,
                  "Let the heap page run Python, and keep its scripts in this folder");
    arguments.Add("--script", heap_.scripts,
                  "Let the heap page run Python, starting with this script; may be repeated");
    DeclareScriptSettings(arguments, heap_.script_settings);
  }

  int Run() override {
    if (port_ > UINT16_MAX) return FailUsage("--port is at most 65535");
    if (paths().empty() && !heap_.opens_page()) {
      return FailUsage("TRACE, --connect or --heap is required; see startrail view --help");
    }
    if (heap_.paused && heap_.connect.empty()) return FailUsage("--pause goes with --connect");
    SourcePath source_path;
    for (const std::string& entries : source_paths_) {
      if (const absl::Status status = source_path.Add(entries); !status.ok()) return Fail(status);
    }
    if (const absl::Status status = Open(source_path); !status.ok()) return FailToOpen(status);
    heap_.wanted |= !hprof_files().empty();
    const auto heap = viewer::HeapService::Start(heap_);
    if (!heap.ok()) return Fail(heap.status());
    for (const std::string& path : hprof_files()) {
      ShowProgress("reading");
      if (const absl::Status status = (*heap)->ReadHprof(path); !status.ok())
        return FailToOpen(status);
    }
    BrowserLaunch browser;
    const absl::StatusOr<std::unique_ptr<viewer::Server>> server =
        viewer::Server::Start(port_, [&](const std::string& question, const std::string& request) {
          browser.RemoveFile();
          if (question == "heap") return (*heap)->Answer(request);
          if (question != "layout") return workspace().Answer(question, request);
          return absl::StatusOr<std::string>(FirstLayout());
        });
    if (!server.ok()) return Fail(server.status());
    // Not through std::cout, whose first output on a terminal ends the progress line for good.
    EndProgress();
    if (!WriteAll(STDOUT_FILENO, (*server)->url() + "\n")) {
      return Fail(SystemError("cannot write the URL"));
    }
    if (!no_open_ && isatty(STDOUT_FILENO) != 0) {
      const absl::Status status = browser.Open((*server)->url());
      if (!status.ok()) Warn("open the URL yourself: " + std::string(status.message()));
    }
    Load(heap->get());
    Warn("ready; Ctrl-C ends the viewer");
    while (true) pause();
  }

  std::vector<std::string> source_paths_;
  uint64_t port_ = 0;
  bool no_open_ = false;
  viewer::HeapService::Options heap_;
};

class Render : public ViewerCommand {
  void Declare(Arguments& arguments) override {
    DeclareSources(arguments, "TRACE", "Traces or a Python profiler's results, in any mix");
    output_.Declare(arguments, "The HTML file to write, or - for stdout");
  }

  int Run() override {
    if (output_.empty()) return FailUsage("-o FILE is required; see startrail render --help");
    if (const int code = output_.Open(Inputs(), /*binary=*/false); code != kExitOk) return code;
    if (const absl::Status status = Open({}); !status.ok()) return FailToOpen(status);
    if (has_database()) return FailUsage("a database needs a server; use startrail view");
    if (!hprof_files().empty())
      return FailUsage("an HPROF file needs a server; use startrail view");
    int code = Load();
    for (const std::string& why : workspace().Unmatched(layout())) {
      Warn(why);
      code = std::max(code, kExitFailed);
    }
    const absl::StatusOr<std::string> page = workspace().Render(layout());
    if (page.ok()) output_.file().Write(*page);
    const absl::Status status = output_.Close(page.status());
    return status.ok() ? code : Fail(status);
  }

  OutputArgument output_;
};

const RegisterCommand<View> kView("view", "Explore traces in a browser");
const RegisterCommand<Render> kRender("render", "Write views of traces as one HTML file");

}  // namespace
}  // namespace startrail
