// The bodies of packets, to and from the messages of trace.proto.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/container/trace.h"

namespace startrail {

struct PartHeader {
  TraceHeader header;
  uint64_t repeated_packets = 0;
};

std::string EncodeHeader(const TraceHeader& header, uint64_t repeated_packets);
// Unimplemented for a newer version of the format.
absl::StatusOr<PartHeader> DecodeHeader(std::string_view body);

std::string EncodeCheckpoint(const Checkpoint& checkpoint);
absl::StatusOr<Checkpoint> DecodeCheckpoint(std::string_view body);

// No footer stands for the end of a part that another follows.
std::string EncodeFooter(const std::optional<TraceFooter>& footer);
absl::StatusOr<std::optional<TraceFooter>> DecodeFooter(std::string_view body);

}  // namespace startrail
