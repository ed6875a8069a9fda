#include "spec/window.h"

#include "absl/strings/ascii.h"
#include "base/units.h"

namespace startrail {
namespace {

using EdgeKind = WindowEdge::Kind;

absl::StatusOr<WindowEdge> ParseTime(const SpecToken& word) {
  if (const std::optional<uint64_t> nanos = ParseDuration(word.text, BareTime::kRefused)) {
    WindowEdge edge;
    edge.nanos = *nanos;
    return edge;
  }
  return word.Unexpected(
      "'call N of METHOD', 'return N of METHOD', 'throw CLASS', 'manual' or a time such as 500ms, "
      "2s or 1min");
}

// Reads "N of NAME", whose first word has come, and gives the name.
absl::StatusOr<SpecToken> ParseOrdinal(const SpecToken& number, SpecLexer& lexer,
                                       std::string_view what, uint64_t& ordinal) {
  if (absl::Status status = ParseCount(number, ordinal); !status.ok()) return status;
  absl::StatusOr<SpecToken> token = lexer.Next();
  if (!token.ok()) return token;
  return token->Is("of") ? lexer.NextName(what) : token->Unexpected("'of'");
}

absl::StatusOr<WindowEdge> ParseThrow(SpecLexer& lexer) {
  constexpr std::string_view kWhat = "the class of an exception";
  WindowEdge edge;
  edge.kind = EdgeKind::kThrow;
  edge.call = 1;
  absl::StatusOr<SpecToken> name = lexer.NextName(kWhat);
  if (name.ok() && name->kind == SpecToken::Kind::kWord && absl::ascii_isdigit(name->text[0]))
    name = ParseOrdinal(*name, lexer, kWhat, edge.call);
  if (!name.ok()) return name.status();
  edge.methods.patterns.push_back({.class_glob = name->text});
  return edge;
}

bool StopsBeforeStart(const WindowEdge& start, const WindowEdge& stop) {
  if (start.kind == EdgeKind::kTime && stop.kind == EdgeKind::kTime)
    return stop.nanos <= start.nanos;
  if (start.methods.patterns != stop.methods.patterns) return false;
  if (start.kind == EdgeKind::kThrow && stop.kind == EdgeKind::kThrow)
    return stop.call <= start.call;
  if (!start.counts_calls() || !stop.counts_calls()) return false;
  // With recursion or threads, an earlier call may return after a later one.
  return stop.kind == EdgeKind::kCall ? stop.call <= start.call
                                      : stop.call == start.call && stop.kind == start.kind;
}

}  // namespace

absl::StatusOr<WindowEdge> ParseWindowEdge(SpecLexer& lexer) {
  absl::StatusOr<SpecToken> token = lexer.Next();
  if (!token.ok()) return token.status();
  if (token->Is("throw")) return ParseThrow(lexer);
  WindowEdge edge;
  edge.kind = EdgeKind::kManual;
  if (token->Is("manual")) return edge;
  if (!token->Is("call") && !token->Is("return")) return ParseTime(*token);
  edge.kind = token->Is("call") ? EdgeKind::kCall : EdgeKind::kReturn;

  if (token = lexer.Next(); !token.ok()) return token.status();
  if (token = ParseOrdinal(*token, lexer, "a method", edge.call); !token.ok())
    return token.status();
  if (absl::Status status = edge.methods.Add(*token); !status.ok()) return status;
  return edge;
}

std::string FormatWindowEdge(const WindowEdge& edge) {
  if (edge.kind == EdgeKind::kTime) return ExactDuration(edge.nanos);
  if (edge.kind == EdgeKind::kManual) return "manual";
  const MethodPattern& pattern = edge.methods.patterns.front();
  const std::string ordinal = std::to_string(edge.call) + " of ";
  if (edge.kind == EdgeKind::kThrow) return "throw " + ordinal + StringLiteral(pattern.class_glob);
  return (edge.kind == EdgeKind::kCall ? "call " : "return ") + ordinal + pattern.Literal();
}

const char* FindConflict(const Window& window) {
  const auto is_manual = [](const std::optional<WindowEdge>& edge) {
    return edge && edge->kind == EdgeKind::kManual;
  };
  if (window.IsManual() && (!is_manual(window.start) || (window.stop && !is_manual(window.stop))))
    return "a manual window has 'start: manual' and no other edge, as startrail ctl sets both";
  if (!window.each.empty() &&
      (window.HasEdge(EdgeKind::kCall) || window.HasEdge(EdgeKind::kReturn)))
    return "'each' goes with a time, a throw or 'manual', but not with the edge of one call";
  if (window.start && window.stop && StopsBeforeStart(*window.start, *window.stop))
    return "the window stops before it starts; both count from the start of the run";
  return nullptr;
}

}  // namespace startrail
