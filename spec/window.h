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
    kThrow,   // the Nth throw of a class or its subclasses
    kManual,  // whenever `startrail ctl` says so
  };

  bool counts_calls() const { return kind == Kind::kCall || kind == Kind::kReturn; }

  Kind kind = Kind::kTime;
  uint64_t nanos = 0;  // since the agent started
  // Calls are numbered from 1, from the start of the run, over all threads and all these methods.
  // Throws are numbered from the edge before.
  uint64_t call = 0;
  MethodSet methods;  // for kThrow, one whole class; empty for kTime and kManual
};

// A manual one opens any number of times, and any other once. A missing edge is the start or the
// end of the run.
struct Window {
  std::optional<WindowEdge> start;
  std::optional<WindowEdge> stop;
  // If there are any, it has only the calls of these methods, and the tasks that they hand off.
  MethodSet each = {};

  bool IsWholeRun() const { return !start && !stop && each.empty(); }
  bool HasEdge(WindowEdge::Kind kind) const {
    return (start && start->kind == kind) || (stop && stop->kind == kind);
  }
  bool IsManual() const { return HasEdge(WindowEdge::Kind::kManual); }
};

using EdgeSet = uint8_t;
inline constexpr EdgeSet kStartEdge = 1;
inline constexpr EdgeSet kStopEdge = 2;
inline constexpr EdgeSet kEachEdge = 4;

// Reads "1.5s", "call 3 of a.B.c", "return 3 of a.B.c", "throw a.E", "throw 3 of a.E" or "manual".
absl::StatusOr<WindowEdge> ParseWindowEdge(SpecLexer& lexer);
std::string FormatWindowEdge(const WindowEdge& edge);

// Why these edges do not go together; null if they do.
const char* FindConflict(const Window& window);

}  // namespace startrail
