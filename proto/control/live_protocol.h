// What an agent with `listen=` and its viewer say to each other. See docs/heap-layout.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/heap/heap_layout.h"

namespace startrail {

// Both ends take the token of a TCP address from this variable, which other users cannot read.
// They drop the white space that a paste or a file may add to a token.
inline constexpr const char* kTokenVariable = "STARTRAIL_TOKEN";

// What the agent does at events of one type.
struct LayoutFilter {
  static constexpr uint32_t kMaxDelayMillis = 3'600'000;

  bool enabled = true;
  uint32_t period = 1;        // sends every Nth; at least 1
  uint32_t delay_millis = 0;  // holds the JVM this long after each one sent
  bool pause = false;         // holds the JVM after each one sent, until Resume or Step

  bool operator==(const LayoutFilter&) const = default;
};

using LayoutFilters = std::array<LayoutFilter, kLayoutEventCount>;  // by LayoutEvent

// The viewer's first message.
struct LiveHello {
  std::string token;  // only TCP needs one
  LayoutFilters filters = {};
  bool pause = false;  // as if Pause followed at once
};

// The agent's answer: GCspy's general information.
struct LiveInfo {
  std::string jvm;
  std::string command_line;
  std::string collector;
  uint64_t process_id = 0;
  uint64_t start_unix_nanos = 0;  // the times of snapshots count from this
};

enum class RunState : uint8_t {
  kRunning,
  kPausing,  // will be held after the next event of a collection that is sent
  kPaused,
};

// Comes with each snapshot, and after each command and change of `run`. Each connection starts
// afresh.
struct LiveState {
  RunState run = RunState::kRunning;
  LayoutFilters filters = {};
  std::array<uint64_t, kLayoutEventCount> counts = {};  // also of events that were not sent
  uint64_t dropped = 0;   // snapshots left out because the viewer did not keep up
  uint64_t commands = 0;  // how many of the viewer's commands have taken effect
};

struct LiveUpdate {
  LiveState state;
  std::string snapshot;  // for DecodeLayout; empty if only the state has changed
};

enum class LiveMessageKind : char {
  // From the viewer.
  kHello = 'H',
  kFilters = 'F',
  kPause = 'P',
  kResume = 'R',
  kStep = 'S',
  // From the agent.
  kInfo = 'i',
  kUpdate = 'u',
  kGoodbye = 'g',  // with the reason as text; in place of kInfo, it is a refusal
};

struct LiveMessage {
  LiveMessageKind kind;
  std::string body;
};

inline constexpr size_t kMaxViewerMessageBytes = 4096;
inline constexpr size_t kMaxAgentMessageBytes = size_t{256} << 20;

void AppendLiveMessage(std::string& out, LiveMessageKind kind, std::string_view body = {});
// Takes a message off the front of `in`, if all of it is there. Fails if it is longer than `limit`.
absl::StatusOr<std::optional<LiveMessage>> TakeLiveMessage(std::string& in, size_t limit);

// The bodies. Decoding is safe on any bytes.
std::string EncodeHello(const LiveHello& hello);
std::string EncodeFilters(const LayoutFilters& filters);
std::string EncodeInfo(const LiveInfo& info);
std::string EncodeUpdate(const LiveState& state, std::string_view snapshot);
absl::StatusOr<LiveHello> DecodeHello(std::string_view body);
absl::StatusOr<LayoutFilters> DecodeFilters(std::string_view body);
absl::StatusOr<LiveInfo> DecodeInfo(std::string_view body);
absl::StatusOr<LiveUpdate> DecodeUpdate(std::string_view body);

// Names a period or a delay that is out of range.
absl::Status CheckFilters(const LayoutFilters& filters);

}  // namespace startrail
