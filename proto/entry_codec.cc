#include "proto/entry_codec.h"

#include <limits>
#include <optional>

#include "proto/varint.h"

namespace startrail {
namespace {

constexpr uint32_t kInjectedWord = 0;  // in the place of a type id

bool HoldsBytes(FieldType type) {
  return type == FieldType::kString || type == FieldType::kBytes || type == FieldType::kList;
}

uint64_t ZigZag(uint64_t number) { return (number << 1) ^ (0 - (number >> 63)); }
uint64_t UnZigZag(uint64_t number) { return (number >> 1) ^ (0 - (number & 1)); }

}  // namespace

void EntryList::AddWord(size_t position, uint32_t word) {
  Start(position, kInjectedWord);
  AppendVarint(bytes_, word);
}

void EntryList::AddRecord(size_t position, const RecordType& type, std::span<const Value> values) {
  Start(position, type.id);
  for (size_t i = 0; i < type.fields.size(); ++i) AddValue(type.fields[i].type, values[i]);
}

void EntryList::AddRecord(size_t position, const RecordType& type, std::span<const Value> values,
                          std::span<const size_t> picks) {
  Start(position, type.id);
  for (size_t i = 0; i < type.fields.size(); ++i) {
    AddValue(type.fields[i].type, picks[i] < values.size() ? values[picks[i]] : Value());
  }
}

void EntryList::Clear() {
  bytes_.clear();
  position_ = 0;
  count_ = 0;
}

void EntryList::Start(size_t position, uint32_t type_id) {
  AppendVarint(bytes_, position - position_);
  AppendVarint(bytes_, type_id);
  position_ = position;
  ++count_;
}

void EntryList::AddValue(FieldType type, const Value& value) {
  if (HoldsBytes(type)) {
    AppendVarint(bytes_, value.bytes.size());
    bytes_.append(value.bytes);
  } else {
    AppendVarint(bytes_, type == FieldType::kSigned ? ZigZag(value.number) : value.number);
  }
}

RecordEncoder::RecordEncoder(const Schema& schema) : selections_(Catalogue().size() + 1) {
  for (const RecordType& full : Catalogue()) {
    Selection& selection = selections_[full.id];
    selection.type = schema.Find(full.name);
    if (selection.type == nullptr) continue;
    for (const Field& field : selection.type->fields) {
      selection.picks.push_back(full.FindField(field.name).value_or(full.fields.size()));
    }
  }
}

void RecordEncoder::Add(EntryList& list, size_t position, RecordId id,
                        std::span<const Value> values) const {
  const Selection& selection = selections_[static_cast<size_t>(id)];
  if (selection.type == nullptr || selection.type->counted) return;
  list.AddRecord(position, *selection.type, values, selection.picks);
}

EntryDecoder::EntryDecoder(const Schema& schema) {
  for (const RecordType& type : schema.types) {
    if (type.id > kMaxTypeId) continue;
    if (types_.size() <= type.id) types_.resize(type.id + 1);
    types_[type.id] = &type;
  }
}

absl::Status EntryDecoder::Decode(std::string_view bytes, size_t word_count) {
  entries_.clear();
  values_.clear();
  size_t position = 0;
  while (!bytes.empty()) {
    const std::optional<uint64_t> step = TakeVarint(bytes);
    const std::optional<uint64_t> type_id = TakeVarint(bytes);
    if (!step || !type_id || *step > word_count - position) {
      return absl::DataLossError("an entry has an impossible position");
    }
    if (entries_.size() + values_.size() >= kMaxItems) {
      return absl::DataLossError("a chunk is over the limit of 4,194,304 entries and values");
    }
    Entry& entry = entries_.emplace_back();
    entry.position = position += *step;
    if (*type_id == kInjectedWord) {
      const uint64_t word = TakeVarint(bytes).value_or(0);
      if (word == 0 || word > std::numeric_limits<uint32_t>::max()) {
        return absl::DataLossError("an injected word is impossible");
      }
      entry.word = static_cast<uint32_t>(word);
      continue;
    }
    entry.record.type = *type_id < types_.size() ? types_[*type_id] : nullptr;
    if (entry.record.type == nullptr) {
      return absl::DataLossError("a record has a type that the header lacks");
    }
    if (!TakeValues(*entry.record.type, bytes)) return absl::DataLossError("a record is cut short");
  }
  // Only now have the values stopped moving.
  const Value* next = values_.data();
  for (Entry& entry : entries_) {
    if (entry.record.type == nullptr) continue;
    entry.record.values = {next, entry.record.type->fields.size()};
    next += entry.record.values.size();
  }
  return absl::OkStatus();
}

bool EntryDecoder::TakeValues(const RecordType& type, std::string_view& bytes) {
  for (const Field& field : type.fields) {
    const std::optional<uint64_t> number = TakeVarint(bytes);
    if (!number) return false;
    if (!HoldsBytes(field.type)) {
      values_.emplace_back(field.type == FieldType::kSigned ? UnZigZag(*number) : *number);
      continue;
    }
    if (*number > bytes.size()) return false;
    values_.emplace_back(bytes.substr(0, *number));
    bytes.remove_prefix(*number);
  }
  return true;
}

std::string PackList(std::span<const uint64_t> numbers) {
  std::string bytes;
  for (const uint64_t number : numbers) AppendVarint(bytes, number);
  return bytes;
}

std::vector<uint64_t> UnpackList(std::string_view bytes) {
  std::vector<uint64_t> numbers;
  while (const std::optional<uint64_t> number = TakeVarint(bytes)) numbers.push_back(*number);
  return numbers;
}

}  // namespace startrail
