#include "spec/window.h"

#include "base/units.h"

namespace startrail {
namespace {

absl::StatusOr<WindowEdge> ParseTime(const SpecToken& word) {
  if (const std::optional<uint64_t> nanos = ParseDuration(word.text, BareTime::kRefused)) {
    WindowEdge edge;
    edge.nanos = *nanos;
    return edge;
  }
  return word.Unexpected(
      "'call N of METHOD', 'return N of METHOD' or a time such as 500ms, 2s or 1min");
}

}  // namespace

absl::StatusOr<WindowEdge> ParseWindowEdge(SpecLexer& lexer) {
  absl::StatusOr<SpecToken> token = lexer.Next();
  if (!token.ok()) return token.status();
  if (!token->Is("call") && !token->Is("return")) return ParseTime(*token);
  WindowEdge edge;
  edge.kind = token->Is("call") ? WindowEdge::Kind::kCall : WindowEdge::Kind::kReturn;

  if (token = lexer.Next(); !token.ok()) return token.status();
  if (absl::Status status = ParseCount(*token, edge.call); !status.ok()) return status;
  if (token = lexer.Next(); !token.ok()) return token.status();
  if (!token->Is("of")) return token->Unexpected("'of'");
  if (token = lexer.NextName("a method"); !token.ok()) return token.status();
  if (absl::Status status = edge.methods.Add(*token); !status.ok()) return status;
  return edge;
}

std::string FormatWindowEdge(const WindowEdge& edge) {
  if (edge.kind != WindowEdge::Kind::kTime) {
    return (edge.kind == WindowEdge::Kind::kCall ? "call " : "return ") +
           std::to_string(edge.call) + " of " + edge.methods.patterns.front().Literal();
  }
  return ExactDuration(edge.nanos);
}

bool NeverOpens(const Window& window) {
  if (!window.start || !window.stop) return false;
  const WindowEdge& start = *window.start;
  const WindowEdge& stop = *window.stop;
  if (start.methods.patterns != stop.methods.patterns) return false;
  if (start.kind == WindowEdge::Kind::kTime) return stop.nanos <= start.nanos;
  // With recursion or threads, an earlier call may return after a later one.
  return stop.kind == WindowEdge::Kind::kCall ? stop.call <= start.call
                                              : stop.call == start.call && stop.kind == start.kind;
}

}  // namespace startrail
