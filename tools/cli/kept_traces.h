// What `run -o` says about the traces that its JVMs wrote.
#pragma once

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/container/command_line.h"
#include "proto/container/part_names.h"
#include "proto/trace_reader.h"
#include "spec/spec.h"
#include "tools/analyzer/replay.h"
#include "tools/command/command.h"

namespace startrail {

inline bool SelectsPartOfRun(const TraceHeader& header) {
  const absl::StatusOr<Spec> spec = ParseSpec(header.expanded_spec, "");
  return spec.ok() && !(spec->scope.CoversAllCode() && spec->scope.CoversAllThreads() &&
                        spec->window.IsWholeRun() && spec->heap_dump_methods.empty());
}

// Gives false if the spec selected nothing at all.
inline bool ReportPatterns(TraceReader& reader, const std::string& prefix) {
  if (!SelectsPartOfRun(reader.header())) return true;
  Operation operation;  // the replay itself matches the patterns
  const absl::StatusOr<Coverage> coverage = Replay(reader, operation);
  // A daemon may still be writing, and may yet load what the patterns name.
  if (!coverage.ok() || !coverage->complete()) return true;
  for (const std::string& pattern : coverage->unmatched) Warn(prefix + pattern);
  if (coverage->selection != Coverage::Selection::kNothing) return true;
  if (coverage->unmatched.empty()) Warn(prefix + "the spec's window never opened");
  return false;
}

// Names them, unless there is just the one that `output` names, and says which patterns of the
// spec matched nothing. Gives the exit code.
inline int ReportKeptTraces(const std::vector<std::string>& traces, const std::string& output) {
  if (traces.empty()) return Fail(absl::NotFoundError("no JVM wrote a trace to " + output));
  // A build tool's own JVM need not run any code of the scope.
  bool any_selected = false;
  namespace fs = std::filesystem;
  std::error_code error;
  const std::string here = fs::current_path(error) / "";
  for (const std::string& trace : traces) {
    const bool is_file = fs::is_regular_file(trace, error) || !ListParts(trace).empty();
    const auto reader = is_file ? TraceReader::Open(trace) : absl::NotFoundError(trace);
    if (!reader.ok()) {
      any_selected = true;
      continue;
    }
    const std::string name = trace.substr(trace.starts_with(here) ? here.size() : 0);
    const TraceHeader& header = (*reader)->header();
    const bool as_asked = traces.size() == 1 && fs::weakly_canonical(fs::absolute(output), error) ==
                                                    fs::weakly_canonical(trace, error);
    if (!as_asked) {
      Warn(absl::StrCat("the trace of ", MainOf(header.command_line), " is ", name));
    }
    any_selected |= ReportPatterns(**reader, as_asked ? "" : name + ": ");
  }
  return any_selected ? kExitOk : kExitFailed;
}

}  // namespace startrail
