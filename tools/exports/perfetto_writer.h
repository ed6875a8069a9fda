// Writes tracks and their events as the packets of a perfetto.protos.Trace.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/exports/export_output.h"
#include "tools/exports/wire_message.h"

namespace startrail {

// Texts are unescaped. Events on one track must nest, and those at one time come in their order.
class PerfettoWriter {
 public:
  using Track = uint64_t;
  using Name = uint64_t;
  using Detail = std::pair<std::string_view, std::variant<uint64_t, std::string_view>>;

  static constexpr Track kProcess = 1;

  PerfettoWriter(ExportOutput& out, uint64_t process_id, std::string_view process_name);

  Track AddThread(uint64_t id, std::string_view name);
  Track AddTrack(Track parent, std::string_view name);
  Track AddByteCounter(std::string_view name);
  Name Intern(const std::string& name);
  // Each then gets a new number.
  void ForgetNames() { names_.clear(); }

  void Begin(Track track, uint64_t time, Name name, const std::vector<Detail>& details = {});
  void End(Track track, uint64_t time);
  void Count(Track track, uint64_t time, uint64_t value);

 private:
  Track Describe(WireMessage descriptor);
  void WriteEvent(Track track, uint64_t time);
  void WritePacket();

  ExportOutput& out_;
  const uint64_t process_id_;
  Track tracks_ = 0;
  absl::flat_hash_map<std::string, Name> names_;
  Name last_name_ = 0;
  WireMessage new_names_;
  WireMessage event_;
  WireMessage packet_;
  WireMessage framed_;
};

}  // namespace startrail
