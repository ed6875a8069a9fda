#include "proto/control/live_protocol.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/heap/member_codec.h"

namespace startrail {
namespace {

// A message is its kind, the length of its body in four bytes, lowest first, and the body.
constexpr size_t kHeaderBytes = 5;
// Starts the first message of each side. The number is the protocol's version.
constexpr std::string_view kGreeting = "Startrail live 1\n";

struct LiveMembers {
  static void Code(auto& code, Is<LayoutFilter> auto& filter) {
    code(filter.enabled, filter.period, filter.delay_millis, filter.pause);
  }
  static void Code(auto& code, Is<LiveHello> auto& hello) {
    code(hello.token, hello.filters, hello.pause);
  }
  static void Code(auto& code, Is<LiveInfo> auto& info) {
    code(info.jvm, info.command_line, info.collector, info.process_id, info.start_unix_nanos);
  }
  static void Code(auto& code, Is<LiveState> auto& state) {
    code(state.run, state.filters, state.counts, state.dropped, state.commands);
    code.Require(state.run <= RunState::kPaused);
  }
  static void Code(auto& code, Is<LiveUpdate> auto& update) { code(update.state, update.snapshot); }
};

template <typename... T>
std::string Encode(const T&... parts) {
  MemberWriter<LiveMembers> writer;
  writer(parts...);
  return std::move(writer.out);
}

template <typename T>
absl::StatusOr<T> Decode(std::string_view body) {
  MemberReader<LiveMembers> reader(body);
  T part;
  reader(part);
  if (!reader.ok() || !reader.at_end()) return absl::DataLossError("a message is malformed");
  return part;
}

template <typename T>
absl::StatusOr<T> DecodeFirst(std::string_view body) {
  if (!body.starts_with(kGreeting)) {
    return absl::DataLossError("the two ends are not the same version of Startrail");
  }
  return Decode<T>(body.substr(kGreeting.size()));
}

}  // namespace

void AppendLiveMessage(std::string& out, LiveMessageKind kind, std::string_view body) {
  out += static_cast<char>(kind);
  for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(body.size() >> shift);
  out += body;
}

absl::StatusOr<std::optional<LiveMessage>> TakeLiveMessage(std::string& in, size_t limit) {
  if (in.size() < kHeaderBytes) return std::nullopt;
  size_t size = 0;
  for (size_t i = kHeaderBytes - 1; i > 0; --i) size = size << 8 | static_cast<uint8_t>(in[i]);
  if (size > limit) {
    return absl::DataLossError(
        absl::StrCat("a message of ", size, " bytes is over the limit of ", limit));
  }
  if (in.size() < kHeaderBytes + size) return std::nullopt;
  LiveMessage message{static_cast<LiveMessageKind>(in[0]), in.substr(kHeaderBytes, size)};
  in.erase(0, kHeaderBytes + size);
  return message;
}

std::string EncodeHello(const LiveHello& hello) { return std::string(kGreeting) + Encode(hello); }
std::string EncodeFilters(const LayoutFilters& filters) { return Encode(filters); }
std::string EncodeInfo(const LiveInfo& info) { return std::string(kGreeting) + Encode(info); }
std::string EncodeUpdate(const LiveState& state, std::string_view snapshot) {
  return Encode(state, snapshot);
}

absl::StatusOr<LiveHello> DecodeHello(std::string_view body) {
  absl::StatusOr<LiveHello> hello = DecodeFirst<LiveHello>(body);
  if (!hello.ok()) return hello;
  if (absl::Status status = CheckFilters(hello->filters); !status.ok()) return status;
  return hello;
}

absl::StatusOr<LayoutFilters> DecodeFilters(std::string_view body) {
  absl::StatusOr<LayoutFilters> filters = Decode<LayoutFilters>(body);
  if (!filters.ok()) return filters;
  if (absl::Status status = CheckFilters(*filters); !status.ok()) return status;
  return filters;
}

absl::StatusOr<LiveInfo> DecodeInfo(std::string_view body) { return DecodeFirst<LiveInfo>(body); }
absl::StatusOr<LiveUpdate> DecodeUpdate(std::string_view body) { return Decode<LiveUpdate>(body); }

absl::Status CheckFilters(const LayoutFilters& filters) {
  for (size_t i = 0; i < filters.size(); ++i) {
    const std::string event(kLayoutEventNames[i]);
    if (filters[i].period == 0) {
      return absl::InvalidArgumentError("the period of '" + event + "' must be at least 1");
    }
    if (filters[i].delay_millis > LayoutFilter::kMaxDelayMillis) {
      return absl::InvalidArgumentError(absl::StrCat("the delay of '", event, "' must be at most ",
                                                     LayoutFilter::kMaxDelayMillis, " ms"));
    }
  }
  return absl::OkStatus();
}

}  // namespace startrail
