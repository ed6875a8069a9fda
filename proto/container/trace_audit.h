// Follows the packets of a trace, decides which to use, and sums up whether any are missing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "proto/container/messages.h"
#include "proto/container/packet_reader.h"
#include "proto/trace_reader.h"

namespace startrail {

class TraceAudit {
 public:
  // Missing parts are named after `split_path`, unless it is empty.
  TraceAudit(std::string split_path, bool only_this_part)
      : split_path_(std::move(split_path)), only_this_part_(only_this_part) {}

  void StartSource(std::string name, Compression compression);
  void EndSource(const InputEnd& end);
  void EndTrace();

  // Whether to use the packet. A header or footer that is used must then be passed on below.
  bool Admit(const SoundPacket& packet);
  void StartPart(const PartHeader& part);
  void EndPart(std::optional<TraceFooter> footer);

  // Damage that may have cost nothing. If it did, the sequence numbers will show it.
  void Report(const Damage& damage);
  // A packet that was admitted could not be used.
  void ReportLoss(const Damage& damage);
  void Report(Integrity integrity, std::string problem);

  // A reader that starts at a position needs these to choose the same packets as the first did.
  void Save(ReadPosition& position) const;
  void Restore(const ReadPosition& position);

  // Whether something was lost since the last call.
  bool TakeGap() { return std::exchange(gap_, false); }
  const ReadSummary& summary() const { return summary_; }

 private:
  bool AdmitRepeat(const SoundPacket& packet);
  void NoteGap();
  void ReportMissingParts(Integrity integrity, uint64_t first, uint64_t last);
  std::string NamePart(uint64_t part) const;

  const std::string split_path_;
  const bool only_this_part_;
  ReadSummary summary_;
  std::string source_;
  std::optional<uint64_t> trace_id_;
  uint64_t keep_parts_ = 0;
  uint64_t next_sequence_ = 0;
  uint64_t next_repeat_ = 0;
  uint64_t repeats_in_part_ = 0;
  bool in_part_ = false;            // between a header and a footer
  bool source_ended_well_ = false;  // its last packet was a footer
  bool lacks_entities_ = false;     // something before this point was not read
  bool uses_repeats_ = false;       // in this part
  bool explained_ = false;          // a problem was reported since the last packet in order
  bool gap_ = false;
};

}  // namespace startrail
