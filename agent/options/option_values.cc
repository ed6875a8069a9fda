#include "agent/options/option_values.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/sockets.h"

namespace startrail {
namespace {

constexpr int kFastestZstdLevel = -7;
constexpr int kStrongestZstdLevel = 22;

SpecToken Slice(const SpecToken& value, size_t start, size_t end) {
  while (start < end && absl::ascii_isspace(value.text[start])) ++start;
  while (start < end && absl::ascii_isspace(value.text[end - 1])) --end;
  SpecToken piece{SpecToken::Kind::kWord, value.text.substr(start, end - start), value.location};
  piece.location.offset += start;
  return piece;
}

absl::Status Unknown(const std::string& what, const SpecToken& value,
                     const std::vector<std::string_view>& names) {
  return value.location.Error("unknown " + what + " " + Quote(value.text) +
                              SuggestName(value.text, names));
}

}  // namespace

std::vector<SpecToken> SplitValue(const SpecToken& value, char separator) {
  const std::string& text = value.text;
  const std::string escaped = {'\\', separator};
  std::vector<SpecToken> pieces;
  size_t start = 0;
  for (size_t end = 0; end <= text.size(); ++end) {
    if (end < text.size() && (text[end] != separator || (end > 0 && text[end - 1] == '\\'))) {
      continue;
    }
    std::string& piece = pieces.emplace_back(Slice(value, start, end)).text;
    for (size_t at = 0; (at = piece.find(escaped, at)) != std::string::npos;) piece.erase(at, 1);
    start = end + 1;
  }
  return pieces;
}

std::pair<SpecToken, SpecToken> SplitOnce(const SpecToken& value, char separator) {
  const size_t size = value.text.size();
  const size_t at = std::min(value.text.find(separator), size);
  SpecToken second = Slice(value, std::min(at + 1, size), size);
  if (at == size) second.kind = SpecToken::Kind::kEnd;
  return {Slice(value, 0, at), second};
}

absl::Status ParseCompression(const SpecToken& value, OutputOptions& output) {
  using enum Compression;
  const auto [method, level] = SplitOnce(value, ':');
  if (method.Is("zstd")) {
    output.compression = kZstd;
  } else if (method.Is("gzip")) {
    output.compression = kGzip;
  } else if (method.Is("none")) {
    output.compression = kNone;
  } else {
    return Unknown("compression", method, {"zstd", "gzip", "none"});
  }
  if (level.kind == SpecToken::Kind::kEnd) return absl::OkStatus();
  if (output.compression != kZstd) return level.location.Error("only zstd takes a level");
  int number = 0;
  if (!absl::SimpleAtoi(level.text, &number) || number < kFastestZstdLevel ||
      number > kStrongestZstdLevel) {
    return level.location.Error(absl::StrCat("expected a zstd level from ", kFastestZstdLevel,
                                             " to ", kStrongestZstdLevel, ", found ",
                                             Quote(level.text)));
  }
  output.zstd_level = number;
  return absl::OkStatus();
}

absl::Status ParseListen(const SpecToken& value, std::string& address) {
  const absl::StatusOr<std::string> parsed = ParseLocalAddress(value.text);
  if (!parsed.ok()) {
    return value.location.Error("cannot listen on " + Quote(value.text) + ": " +
                                std::string(parsed.status().message()));
  }
  address = *parsed;
  return absl::OkStatus();
}

absl::Status ParseEngine(const SpecToken& value, Engine& engine) {
  if (!value.Is("probe") && !value.Is("step")) return Unknown("engine", value, {"probe", "step"});
  engine = value.Is("step") ? Engine::kStep : Engine::kProbe;
  return absl::OkStatus();
}

absl::Status ParseHeapDumpTriggers(const SpecToken& value, HeapDumpOptions& heap_dump) {
  for (const SpecToken& trigger : SplitValue(value, '+')) {
    if (trigger.Is("start")) {
      heap_dump.at_start = true;
    } else if (trigger.Is("gc:doubling")) {
      heap_dump.at_doubling_gcs = true;
    } else if (trigger.Is("exit")) {
      heap_dump.at_exit = true;
    } else if (trigger.Is("oom")) {
      heap_dump.on_oom = true;
    } else if (trigger.Is("signal")) {
      heap_dump.on_signal = true;
    } else if (const auto [name, period] = SplitOnce(trigger, ':');
               name.Is("gc") && period.kind != SpecToken::Kind::kEnd) {
      if (absl::Status status = ParseCount(period, heap_dump.every_nth_gc); !status.ok()) {
        return status;
      }
    } else {
      return Unknown("heap dump trigger", trigger,
                     {"start", "exit", "oom", "signal", "gc:N", "gc:doubling"});
    }
  }
  return absl::OkStatus();
}

}  // namespace startrail
