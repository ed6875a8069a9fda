// The stretch of a run that a spec covers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "spec/lexer.h"
#include "spec/method_set.h"

namespace startrail {

struct WindowEdge {
  enum class Kind : uint8_t {
    kTime,
    kCall,    // the entry of the Nth call
    kReturn,  // the exit of that same call, by an exception too
  };

  Kind kind = Kind::kTime;
  uint64_t nanos = 0;  // since the agent started
  // Calls are numbered from 1, from the start of the run, over all threads and all these methods.
  uint64_t call = 0;
  MethodSet methods;  // empty for kTime
};

// It opens once and closes once. A missing edge is the start or the end of the run.
struct Window {
  std::optional<WindowEdge> start;
  std::optional<WindowEdge> stop;

  bool IsWholeRun() const { return !start && !stop; }
};

using EdgeSet = uint8_t;
inline constexpr EdgeSet kStartEdge = 1;
inline constexpr EdgeSet kStopEdge = 2;

// Reads "1.5s", "call 3 of a.B.c" or "return 3 of a.B.c".
absl::StatusOr<WindowEdge> ParseWindowEdge(SpecLexer& lexer);
std::string FormatWindowEdge(const WindowEdge& edge);

// Whether the stop is sure to come no later than the start.
bool NeverOpens(const Window& window);

}  // namespace startrail
