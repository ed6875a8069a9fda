#include "spec/window.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "spec/glob.h"

namespace startrail {
namespace {

constexpr std::array<std::pair<std::string_view, uint64_t>, 6> kTimeUnits = {{
    {"h", 3'600'000'000'000},
    {"min", 60'000'000'000},
    {"s", 1'000'000'000},
    {"ms", 1'000'000},
    {"us", 1'000},
    {"ns", 1},
}};

absl::StatusOr<WindowEdge> ParseTime(const SpecToken& word) {
  const size_t digits = std::min(word.text.find_first_not_of("0123456789."), word.text.size());
  double number = 0;
  if (absl::SimpleAtod(word.text.substr(0, digits), &number)) {
    for (const auto& [unit, unit_nanos] : kTimeUnits) {
      const double nanos = std::round(number * static_cast<double>(unit_nanos));
      if (!SameIgnoringCase(word.text.substr(digits), unit) || nanos >= 0x1p63) continue;
      WindowEdge edge;
      edge.nanos = static_cast<uint64_t>(nanos);
      return edge;
    }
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
  const auto& [unit, unit_nanos] = *std::ranges::find_if(
      kTimeUnits, [&](const auto& candidate) { return edge.nanos % candidate.second == 0; });
  return std::to_string(edge.nanos / unit_nanos).append(unit);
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
