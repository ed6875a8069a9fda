#include "proto/records/entry_codec.h"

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

// Gathers a record's numbers, as one append costs about as much as each byte would by itself.
class Appender {
 public:
  explicit Appender(std::string& out) : out_(out) {}

  void Number(uint64_t number) {
    if (size_ + kMaxVarintBytes > gathered_.size()) Flush();
    size_ = PutVarint(gathered_.data() + size_, number) - gathered_.data();
  }
  void Bytes(std::string_view bytes) {
    Number(bytes.size());
    Flush();
    out_.append(bytes);
  }
  void Flush() { out_.append(gathered_.data(), std::exchange(size_, 0)); }

 private:
  static constexpr size_t kMaxVarintBytes = 10;

  std::string& out_;
  std::array<char, 48> gathered_{};
  size_t size_ = 0;
};

}  // namespace

template <typename ValueAt>
void EntryList::Add(size_t position, uint32_t type_id, std::span<const Field> fields,
                    ValueAt value_at) {
  Appender out(bytes_);
  out.Number(position - std::exchange(position_, position));
  out.Number(type_id);
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    const Value value = value_at(i);
    if (HoldsBytes(field.type)) {
      out.Bytes(value.bytes);
    } else if (field.relative) {
      uint64_t& base = bases_[static_cast<size_t>(field.role)];
      out.Number(ZigZag(value.number - std::exchange(base, value.number)));
    } else {
      out.Number(field.type == FieldType::kSigned ? ZigZag(value.number) : value.number);
    }
  }
  out.Flush();
  ++count_;
}

void EntryList::AddWord(size_t position, uint32_t word) {
  Add(position, kInjectedWord, {}, [](size_t /*field*/) { return Value(); });
  AppendVarint(bytes_, word);
}

void EntryList::AddRecord(size_t position, const RecordType& type, std::span<const Value> values) {
  Add(position, type.id, type.fields, [&](size_t field) { return values[field]; });
}

void EntryList::AddRecord(size_t position, const RecordType& type, std::span<const Value> values,
                          std::span<const size_t> picks) {
  Add(position, type.id, type.fields,
      [&](size_t field) { return picks[field] < values.size() ? values[picks[field]] : Value(); });
}

void EntryList::Clear() {
  bytes_.clear();
  bases_ = {};
  position_ = 0;
  count_ = 0;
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
  for (const Field& field : type.fields) {
    const std::optional<uint64_t> number = TakeVarint(bytes);
    if (!number) return false;
    if (HoldsBytes(field.type)) {
      if (*number > bytes.size()) return false;
      values_.emplace_back(bytes.substr(0, *number));
      bytes.remove_prefix(*number);
    } else if (field.relative) {
      values_.emplace_back(bases[static_cast<size_t>(field.role)] += UnZigZag(*number));
    } else {
      values_.emplace_back(field.type == FieldType::kSigned ? UnZigZag(*number) : *number);
    }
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
