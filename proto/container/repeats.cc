#include "proto/container/repeats.h"

#include <sys/mman.h>

#include <variant>

#include "base/file_descriptor.h"
#include "base/files.h"
#include "proto/container/chunk_codec.h"
#include "proto/container/packet_reader.h"

namespace startrail {
namespace {

// A rewrite waits until the records have grown by a quarter and by this much.
constexpr uint64_t kLeastGrowth = 256 << 10;
// A thread is named when it is first seen, and again as it starts.
constexpr uint64_t kFirstNames = 2;

}  // namespace

Repeats::Repeats(const Schema& schema, uint64_t trace_id, Compression compression,
                 std::optional<int> zstd_level)
    : schema_(schema),
      trace_id_(trace_id),
      compression_(compression),
      zstd_level_(zstd_level),
      decoder_(schema),
      store_(std::make_unique<Store>(trace_id, compression, zstd_level)) {}

void Repeats::Keep(uint64_t time, const EntryList& entries, size_t word_count) {
  Add(time, entries.bytes(), word_count, /*purging=*/false);
  const uint64_t due = raw_bytes_at_purge_ + raw_bytes_at_purge_ / 4 + kLeastGrowth;
  if ((!retired_.empty() || has_passing_names_) && store_->raw_bytes >= due) Purge();
}

void Repeats::Retire(RecordId entity, uint64_t id) {
  retired_.emplace(static_cast<uint32_t>(entity), id);
}

std::string_view Repeats::Frames() {
  store_->packets.EndFrame();
  return store_->frames.bytes();
}

void Repeats::Add(uint64_t time, std::string_view entries, size_t word_count, bool purging) {
  if (!decoder_.Decode(entries, word_count).ok()) return;
  kept_.Clear();
  for (const Entry& entry : decoder_.entries()) {
    const RecordType* type = entry.record.type;
    if (type == nullptr ||
        (type->kind != RecordKind::kEntity && type->kind != RecordKind::kTable)) {
      continue;
    }
    if (purging && (Goes(entry.record) || IsPassingName(entry.record))) continue;
    kept_.AddRecord(0, *type, entry.record.values);
    if (type->name == "Thread") {
      has_passing_names_ |= ++names_[entry.record.values[0].number].kept > kFirstNames + 1;
    }
  }
  if (kept_.empty()) return;
  store_->packets.WriteChunk({ThreadId::kNone, time, kept_.bytes(), {}});
  store_->raw_bytes += kept_.bytes().size();
}

bool Repeats::Goes(const Record& record) {
  const RecordType& type = *record.type;
  const bool is_entity = type.kind == RecordKind::kEntity && !type.fields.empty();
  if (is_entity && retired_.contains({type.id, record.values[0].number})) return true;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (type.fields[i].role != FieldRole::kReference) continue;
    const RecordType* target = schema_.Find(type.fields[i].entity);
    if (target == nullptr || !retired_.contains({target->id, record.values[i].number})) continue;
    if (is_entity) retired_.emplace(type.id, record.values[0].number);
    return true;
  }
  return false;
}

bool Repeats::IsPassingName(const Record& record) {
  if (record.type->name != "Thread") return false;
  Names& names = names_[record.values[0].number];
  return --names.before_purge > 0 && names.kept >= kFirstNames;
}

void Repeats::Purge() {
  raw_bytes_at_purge_ = store_->raw_bytes;
  const std::string_view frames = Frames();
  const FileDescriptor file(memfd_create("startrail-repeats", MFD_CLOEXEC));
  if (!file.valid() || !WriteAll(file.get(), frames)) return;
  for (auto& [thread, names] : names_) names = {0, names.kept};
  has_passing_names_ = false;
  store_.reset();
  store_ = std::make_unique<Store>(trace_id_, compression_, zstd_level_);
  PacketReader reader(file.get(), {.start = 0});
  for (PacketEvent event = reader.Next(); std::holds_alternative<SoundPacket>(event);
       event = reader.Next()) {
    std::string_view body = std::get<SoundPacket>(event).body.bytes();
    while (const std::optional<ChunkBytes> chunk = body.empty() ? std::nullopt : TakeChunk(body)) {
      Add(chunk->time, chunk->entries, 0, /*purging=*/true);
    }
  }
  retired_ = {};
  absl::erase_if(names_, [](const auto& entry) { return entry.second.kept == 0; });
  raw_bytes_at_purge_ = store_->raw_bytes;
}

}  // namespace startrail
