#include "proto/container/trace_input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <utility>

#include "base/sockets.h"
#include "proto/container/messages.h"
#include "proto/container/packet_reader.h"
#include "proto/container/part_names.h"

namespace startrail {
namespace {

TraceInput SingleSource(std::string name, FileDescriptor descriptor) {
  TraceInput input;
  input.sources.push_back({std::move(name), std::move(descriptor)});
  return input;
}

// Leaves out files that only share the name. One whose header is damaged gets the benefit of the
// doubt, and so does every file if `trace_id` is unknown and no header is sound.
TraceInput FindParts(const std::string& split_path, std::optional<uint64_t> trace_id) {
  TraceInput input;
  input.split_path = split_path;
  for (const auto& [number, path] : ListParts(split_path)) {
    const FileIdentity identity = IdentifyFile(path);
    if (!identity.is_trace || (identity.trace_id && identity.part == 0)) continue;
    if (!trace_id) trace_id = identity.trace_id;
    if (!identity.trace_id || identity.trace_id == trace_id) input.sources.push_back({path});
  }
  return input;
}

absl::StatusOr<TraceInput> OpenPath(const std::string& path, bool only_this_part) {
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  struct stat status {};
  if (!file.valid() || fstat(file.get(), &status) != 0) {
    const int error = errno;
    TraceInput parts =
        error == ENOENT && !only_this_part ? FindParts(FollowLinks(path), {}) : TraceInput();
    if (parts.sources.empty()) return SystemError("cannot open " + path, error);
    return parts;
  }
  if (S_ISDIR(status.st_mode)) return SystemError("cannot read " + path, EISDIR);
  std::optional<PartName> name = ParsePartPath(path);
  if (!name) name = ParsePartPath(FollowLinks(path));
  if (name && !only_this_part && S_ISREG(status.st_mode)) {
    const FileIdentity identity = IdentifyFile(path);
    if (identity.is_trace && (!identity.trace_id || identity.part != 0)) {
      TraceInput parts = FindParts(name->trace_path, identity.trace_id);
      if (!parts.sources.empty()) return parts;
    }
  }
  return SingleSource(path, std::move(file));
}

}  // namespace

absl::StatusOr<TraceInput> OpenTraceInput(std::string_view trace, const ReadOptions& options) {
  const std::string argument(trace);
  if (argument == "-") {
    if (isatty(STDIN_FILENO) != 0) {
      return absl::InvalidArgumentError("standard input is a terminal, not a trace");
    }
    FileDescriptor input(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    if (!input.valid()) return SystemError("cannot read standard input");
    return SingleSource("standard input", std::move(input));
  }
  if (!IsSocketAddress(argument)) {
    absl::StatusOr<TraceInput> input = OpenPath(argument, options.only_this_part);
    if (input.ok()) input->by_path = true;
    return input;
  }
  absl::StatusOr<FileDescriptor> sender = AcceptSender(argument, options.on_listening);
  if (!sender.ok()) return sender.status();
  return SingleSource(argument, *std::move(sender));
}

FileIdentity IdentifyFile(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return {};
  PacketReader reader(file.get());
  const PacketEvent first = reader.Next();
  const auto* packet = std::get_if<SoundPacket>(&first);
  if (packet == nullptr) return {reader.ResemblesTrace(), std::nullopt};
  const absl::StatusOr<PartHeader> header = DecodeHeader(packet->body.bytes());
  if (!header.ok()) return {true, std::nullopt};
  return {true, packet->prefix.trace_id, header->header.part};
}

}  // namespace startrail
