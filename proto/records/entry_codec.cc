#include "proto/records/entry_codec.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "base/varint.h"

namespace startrail {
namespace {

constexpr uint32_t kInjectedWord = 0;  // in the place of a type id

bool HoldsBytes(FieldType type) {
  return type == FieldType::kString || type == FieldType::kBytes || type == FieldType::kList;
}

// Appends the values, with the first numbers turned into differences or back.
void Rebase(std::string_view values, RelativeBases::OfValues& bases, bool restores,
            std::string& out) {
  for (uint64_t& base : bases) {
    std::string_view stored = values;
    const std::optional<JavaValue> value = TakeJavaValue(values);
    if (!value) break;
    const auto number = static_cast<uint64_t>(value->number);
    out += value->kind;
    AppendVarint(out, ZigZag(restores ? base += number : number - std::exchange(base, number)));
    stored = stored.substr(1, stored.size() - values.size() - 1);
    TakeVarint(stored);
    out += stored;
  }
  out += values;
}

}  // namespace

void EntryList::Reserve(size_t bytes) { bytes_.resize(std::max(bytes, bytes_.size())); }

template <typename ValueAt>
void EntryList::Add(size_t position, uint32_t type_id, std::span<const Field> fields,
                    ValueAt value_at) {
  const size_t for_numbers = (fields.size() + 2) * kMaxVarintBytes;
  char* out = PutVarint(Room(for_numbers), position - std::exchange(position_, position));
  out = PutVarint(out, type_id);
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    Value value = value_at(i);
    if (HoldsBytes(field.type)) {
      std::string differences;
      if (field.relative) {
        Rebase(value.bytes, bases_.For(type_id, value_at(0).number), /*restores=*/false,
               differences);
        value.bytes = differences;
      }
      size_ = PutVarint(out, value.bytes.size()) - bytes_.data();
      out = Room(value.bytes.size() + for_numbers);
      out += value.bytes.copy(out, value.bytes.size());
    } else if (field.relative) {
      uint64_t& base = bases_.by_role[static_cast<size_t>(field.role)];
      out = PutVarint(out, ZigZag(value.number - std::exchange(base, value.number)));
    } else {
      out = PutVarint(out, field.type == FieldType::kSigned ? ZigZag(value.number) : value.number);
    }
  }
  size_ = out - bytes_.data();
  ++count_;
}

void EntryList::AddWord(size_t position, uint32_t word) {
  word_ = {word, count_ + 1, size_, position_};
  Add(position, kInjectedWord, {}, [](size_t /*field*/) { return Value(); });
  size_ = PutVarint(Room(kMaxVarintBytes), word) - bytes_.data();
}

void EntryList::RemoveLastWord() {
  size_ = word_.size_before;
  position_ = word_.position_before;
  --count_;
  word_ = {};
}

void EntryList::AddRecord(size_t position, const RecordType& type, std::span<const Value> values) {
  Add(position, type.id, type.fields, [&](size_t field) { return values[field]; });
}

void EntryList::AddRecord(size_t position, const RecordType& type, std::span<const Value> values,
                          std::span<const size_t> picks) {
  Add(position, type.id, type.fields,
      [&](size_t field) { return picks[field] < values.size() ? values[picks[field]] : Value(); });
}

[[gnu::flatten]] void EntryList::AddRecords(const RecordType& type,
                                            std::span<const uint64_t> numbers) {
  Room(3 * numbers.size());
  for (const uint64_t number : numbers)
    Add(position_, type.id, type.fields, [&](size_t /*field*/) { return Value(number); });
}

void EntryList::Clear() {
  size_ = 0;
  bases_ = {};
  position_ = 0;
  count_ = 0;
  word_ = {};
}

RecordEncoder::RecordEncoder(const Schema& schema) : selections_(Catalogue().size() + 1) {
  for (const RecordType& full : Catalogue()) {
    Selection& selection = selections_[full.id];
    selection.type = schema.Find(full.name);
    if (selection.type == nullptr) continue;
    for (const Field& field : selection.type->fields) {
      selection.picks.push_back(full.FindField(field.name).value_or(full.fields.size()));
      selection.numbers.push_back({static_cast<uint8_t>(selection.picks.back()), field.role,
                                   field.relative, field.type == FieldType::kSigned});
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
  restored_.clear();
  size_t position = 0;
  RelativeBases bases{};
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
    if (!TakeValues(*entry.record.type, bytes, bases)) {
      return absl::DataLossError("a record is cut short");
    }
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

bool EntryDecoder::TakeValues(const RecordType& type, std::string_view& bytes,
                              RelativeBases& bases) {
  const size_t first = values_.size();
  for (const Field& field : type.fields) {
    const std::optional<uint64_t> number = TakeVarint(bytes);
    if (!number) return false;
    if (HoldsBytes(field.type)) {
      if (*number > bytes.size()) return false;
      std::string_view stored = bytes.substr(0, *number);
      if (field.relative) {
        const uint64_t method = values_.size() == first ? 0 : values_[first].number;
        stored = Restore(stored, bases.For(type.id, method), bytes.size());
      }
      values_.emplace_back(stored);
      bytes.remove_prefix(*number);
    } else if (field.relative) {
      values_.emplace_back(bases.by_role[static_cast<size_t>(field.role)] += UnZigZag(*number));
    } else {
      values_.emplace_back(field.type == FieldType::kSigned ? UnZigZag(*number) : *number);
    }
  }
  return true;
}

std::string_view EntryDecoder::Restore(std::string_view values, RelativeBases::OfValues& bases,
                                       size_t chunk_bytes_left) {
  // A value of two bytes can grow to eleven.
  if (restored_.empty()) restored_.reserve(6 * chunk_bytes_left);
  const size_t start = restored_.size();
  Rebase(values, bases, /*restores=*/true, restored_);
  return std::string_view(restored_).substr(start);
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
