// What follows the = of -agentpath: options such as spec=metrics,out=run.trail.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "agent/sinks/output_options.h"
#include "spec/spec.h"

namespace startrail {

enum class Engine : uint8_t { kProbe, kStep };

// When to dump the heap. Spec::heap_dump_methods adds to these.
struct HeapDumpOptions {
  bool at_start = false;
  bool at_exit = false;
  bool on_oom = false;
  bool on_signal = false;
  uint64_t every_nth_gc = 0;     // 0: never
  bool at_doubling_gcs = false;  // after collections 1, 2, 4, 8 and so on
  bool on_request = false;       // of `startrail attach` or `ctl`
  bool with_values = true;

  bool HasGcTrigger() const { return every_nth_gc != 0 || at_doubling_gcs; }
  bool HasTrigger() const {
    return at_start || at_exit || on_oom || on_signal || HasGcTrigger() || on_request;
  }
};

struct AgentOptions {
  Spec spec;
  OutputOptions output;
  Engine engine = Engine::kProbe;
  bool checks_limits = false;  // so that no probe ever faults
  HeapDumpOptions heap_dump;
  std::string listen;  // as ParseLocalAddress gives it; empty: nowhere
  std::string gate;    // what `startrail run --gate` measures, if that has started this JVM
  bool help = false;
};

// Also loads the spec. An error is one line that starts with file:line:column, where the file is
// "options" unless the fault is in a spec file.
absl::StatusOr<AgentOptions> ParseAgentOptions(std::string_view text, bool attached = false);

// The options, presets and events.
std::string AgentHelp();

}  // namespace startrail
