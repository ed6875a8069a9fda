#include "proto/container/trace_audit.h"

#include <algorithm>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "proto/container/part_names.h"

namespace startrail {
namespace {

constexpr size_t kMaxProblems = 100;
constexpr uint64_t kMaxPartsNamedSingly = 10;

}  // namespace

void TraceAudit::StartSource(std::string name, Compression compression) {
  source_ = std::move(name);
  source_ended_well_ = false;
  explained_ = false;
  if (!trace_id_) summary_.compression = compression;
}

void TraceAudit::EndSource(const InputEnd& end) {
  summary_.stored_bytes += end.stored_bytes;
  summary_.raw_bytes += end.raw_bytes;
  if (source_ended_well_ && !end.cut && end.error == 0) return;
  std::string cause = source_ended_well_ ? "it ends inside a frame or packet" : "it has no footer";
  if (!trace_id_) cause = end.stored_bytes == 0 ? "it is empty" : "it ends inside its header";
  if (end.error != 0) cause = std::generic_category().message(end.error);
  Report(Integrity::kCut,
         absl::StrCat(source_, ": cut short at byte offset ", end.stored_bytes, ": ", cause));
}

void TraceAudit::EndTrace() {
  if (summary_.last_part == 0) return;
  const bool has_next_part = !summary_.footer && !in_part_;
  summary_.partial |= has_next_part;
  if (only_this_part_) return;
  const uint64_t oldest_kept = keep_parts_ == 0 || keep_parts_ >= summary_.last_part
                                   ? 1
                                   : summary_.last_part - keep_parts_ + 1;
  // A producer that keeps N parts removes the oldest just before it starts another.
  if (summary_.footer || keep_parts_ == 0) {
    ReportMissingParts(Integrity::kDamaged, oldest_kept, summary_.first_part - 1);
  }
  if (has_next_part && source_ended_well_) {
    Report(Integrity::kCut, NamePart(summary_.last_part + 1) + " is missing, with any after it");
  }
}

bool TraceAudit::Admit(const SoundPacket& packet) {
  if (!trace_id_) {
    trace_id_ = packet.prefix.trace_id;
    next_sequence_ = packet.prefix.sequence;
  }
  if (packet.prefix.trace_id != trace_id_) {
    Report({packet.offset, "another trace starts here, and is left out"});
    return false;
  }
  if (packet.kind() == PacketKind::kRepeatedChunks) return AdmitRepeat(packet);
  if (packet.prefix.sequence < next_sequence_ || summary_.footer) {
    Report({packet.offset, "a packet comes twice or out of order"});
    return false;
  }
  if (packet.prefix.sequence > next_sequence_) {
    // StartPart names the parts that are missing before a header.
    if (packet.kind() != PacketKind::kHeader || in_part_) {
      Report({packet.offset, absl::StrCat(packet.prefix.sequence - next_sequence_,
                                          " packets are missing before this point")});
    }
    NoteGap();
  }
  if (next_repeat_ < repeats_in_part_) {
    Report({packet.offset, "entities and tables are missing before this point"});
    lacks_entities_ |= uses_repeats_;
  }
  next_repeat_ = repeats_in_part_ = 0;
  next_sequence_ = packet.prefix.sequence + 1;
  explained_ = false;
  source_ended_well_ = false;
  in_part_ = true;
  return true;
}

bool TraceAudit::AdmitRepeat(const SoundPacket& packet) {
  // Outside a part, its header was lost.
  if (!in_part_) uses_repeats_ = true;
  if (packet.prefix.sequence != next_repeat_ || next_repeat_ >= repeats_in_part_) {
    Report({packet.offset, "entities and tables are missing or out of order before this point"});
    lacks_entities_ |= uses_repeats_;
  } else {
    explained_ = false;
  }
  next_repeat_ = packet.prefix.sequence + 1;
  return uses_repeats_;
}

void TraceAudit::StartPart(const PartHeader& part) {
  const uint64_t number = part.header.part;
  if (summary_.first_part == 0) {
    summary_.first_part = number;
    summary_.partial = lacks_entities_ = number > 1;
    keep_parts_ = part.header.keep_parts;
  } else if (number > summary_.last_part + 1) {
    ReportMissingParts(Integrity::kDamaged, summary_.last_part + 1, number - 1);
  }
  if (gap_ && summary_.integrity == Integrity::kWhole) {
    Report(Integrity::kDamaged, source_ + ": packets are missing before its header");
  }
  summary_.last_part = number;
  uses_repeats_ = std::exchange(lacks_entities_, false);
  repeats_in_part_ = part.repeated_packets;
}

void TraceAudit::EndPart(std::optional<TraceFooter> footer) {
  if (!footer && summary_.last_part == 0) {
    Report(Integrity::kCut, source_ + ": its footer promises a part, but it is not split");
  }
  summary_.footer = std::move(footer);
  in_part_ = false;
  source_ended_well_ = true;
}

void TraceAudit::Report(const Damage& damage) {
  // One fault upsets frames, packets and sequence numbers in turn. The first report says it all.
  if (std::exchange(explained_, true)) return;
  Report(Integrity::kDamaged,
         absl::StrCat(source_, ": damaged at byte offset ", damage.offset, ": ", damage.cause));
}

void TraceAudit::ReportLoss(const Damage& damage) {
  Report(damage);
  NoteGap();
}

void TraceAudit::Report(Integrity integrity, std::string problem) {
  summary_.integrity = std::max(summary_.integrity, integrity);
  if (summary_.problems.size() < kMaxProblems) {
    summary_.problems.push_back(std::move(problem));
  } else if (summary_.problems.size() == kMaxProblems) {
    summary_.problems.emplace_back("further problems are not listed");
  }
}

void TraceAudit::Save(ReadPosition& position) const {
  position.part = summary_.last_part;
  position.repeats = (lacks_entities_ ? 1 : 0) | (uses_repeats_ ? 2 : 0);
}

void TraceAudit::Restore(const ReadPosition& position) {
  summary_.first_part = summary_.last_part = position.part;
  lacks_entities_ = (position.repeats & 1) != 0;
  uses_repeats_ = (position.repeats & 2) != 0;
}

void TraceAudit::NoteGap() {
  gap_ = true;
  lacks_entities_ = true;
}

void TraceAudit::ReportMissingParts(Integrity integrity, uint64_t first, uint64_t last) {
  if (first > last) return;
  if (last - first >= kMaxPartsNamedSingly) {
    Report(integrity, absl::StrCat(NamePart(first), " to ", NamePart(last), " are missing"));
    return;
  }
  for (uint64_t i = 0; i <= last - first; ++i) {
    Report(integrity, NamePart(first + i) + " is missing");
  }
}

std::string TraceAudit::NamePart(uint64_t part) const {
  if (split_path_.empty()) return absl::StrCat("part ", part);
  return absl::StrCat("part ", part, " (", PartPath(split_path_, part), ")");
}

}  // namespace startrail
