// An exporter writes one format. Each is one file in this folder, and registers itself:
//
//   const RegisterExporter<Dot> kDot("dot", "The call graph, for Graphviz");
//
// That makes the command `startrail export dot`, and the operation exports.dot. The command takes
// care of the file, and rehearses the export so that it can refuse an enormous one before writing
// any of it. So Prepare is called twice if it streams, and Finish if not.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/command/command.h"
#include "tools/command/space_arguments.h"
#include "tools/exports/export_output.h"
#include "tools/reports/analysis.h"

namespace startrail {

class Exporter {
 public:
  struct Traits {
    bool binary = false;
    bool streams = false;      // it writes during the replay, and takes --from and --to
    const char* smaller = "";  // options that make it smaller, besides a window
  };

  static constexpr bool kNeedsGraph = false;

  virtual ~Exporter() = default;

  virtual Traits traits() const = 0;
  virtual void Declare(Arguments& arguments) = 0;
  // Reads the options. A failure is wrong usage.
  virtual absl::Status Resolve() { return absl::OkStatus(); }
  // Comes after Resolve. The export fails if a glob or the space matches nothing in the trace.
  virtual PrintFilter filter() const { return spaces_.filter(); }
  // What to record for it, with these options.
  virtual std::vector<Need> events() const { return {}; }
  // Asks for operations, or fails because the trace lacks what they need. Only an exporter that
  // streams may keep `out`.
  virtual absl::Status Prepare(const Schema& schema, Analysis& analysis, ExportOutput& out) = 0;
  // Whether it can do without the classes that the JVM has unloaded. Finish's profile then lacks
  // their counts.
  virtual bool TakesRetired() const { return false; }
  virtual void OnRetire(const TraceView& trace, const RetiredCode& code) {
    Add(trace.program, code.profile);
  }
  // Gets the counts of such classes, and at last the rest, each once.
  virtual void Add(const Program& /*program*/, const Profile& /*profile*/) {}
  // Comes after the replay, unless that was a rehearsal.
  virtual absl::Status Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                              ExportOutput& /*out*/) {
    return absl::OkStatus();
  }

 protected:
  SpaceArguments spaces_;  // each exporter declares them among its own
};

using CreateExporter = std::unique_ptr<Exporter> (*)();

void AddExporter(const std::string& format, const char* summary, CreateExporter create,
                 bool needs_graph);

template <typename T>
struct RegisterExporter {
  RegisterExporter(const char* format, const char* summary) noexcept {
    AddExporter(
        format, summary, []() -> std::unique_ptr<Exporter> { return std::make_unique<T>(); },
        T::kNeedsGraph);
  }
};

}  // namespace startrail
