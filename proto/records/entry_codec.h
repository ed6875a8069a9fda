// The bytes of a chunk's entries: its records and injected words, with their positions.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "base/varint.h"
#include "proto/records/catalogue.h"
#include "proto/records/java_values.h"
#include "proto/records/record.h"
#include "proto/records/schema.h"
#include "proto/records/value.h"

namespace startrail {

// What the next relative field of a chunk is stored as a difference from.
struct RelativeBases {
  using OfValues = std::array<uint64_t, 3>;

  // `method` is the record's first field.
  OfValues& For(uint32_t type_id, uint64_t method) {
    return of_values[(2 * method + type_id) % of_values.size()];
  }

  std::array<uint64_t, static_cast<size_t>(FieldRole::kReference) + 1> by_role;
  std::array<OfValues, 8> of_values;
};

// How one field is taken from a row of numbers, and stored.
struct NumberField {
  uint8_t pick = 0;
  FieldRole role = FieldRole::kLabel;
  bool relative = false;
  bool is_signed = false;
};

// Entries on their way into a chunk. Positions must not decrease.
class EntryList {
 public:
  void AddWord(size_t position, uint32_t word);
  // Only while last_word is not 0.
  void RemoveLastWord();
  // `values` has one value for each of the type's fields.
  void AddRecord(size_t position, const RecordType& type, std::span<const Value> values);
  // Takes the value of field i from values[picks[i]].
  void AddRecord(size_t position, const RecordType& type, std::span<const Value> values,
                 std::span<const size_t> picks);
  // One record for each number, of a type that has one field at most.
  void AddRecords(const RecordType& type, std::span<const uint64_t> numbers);
  // AddRecord for a type whose fields are all numbers. It builds no Value for them.
  void AddNumbers(size_t position, RecordId id, std::span<const NumberField> fields,
                  const uint64_t* numbers);
  // AddRecord for MethodArguments or MethodResult, but several times as fast. There are three
  // values at most. `next(out, base)` puts one as PutJavaValue does, and makes its number the base.
  template <typename Next>
  void AddValues(size_t position, RecordId id, uint64_t method, size_t count, Next next);
  void Reserve(size_t bytes);
  void Clear();

  std::string_view bytes() const { return {bytes_.data(), size_}; }
  size_t count() const { return count_; }
  bool empty() const { return count_ == 0; }
  size_t last_position() const { return position_; }
  // The last entry, if that is a word; else 0.
  uint32_t last_word() const { return count_ == word_.count ? word_.value : 0; }
  // The bytes that it has allocated.
  size_t memory() const { return bytes_.capacity(); }

 private:
  template <typename ValueAt>
  void Add(size_t position, uint32_t type_id, std::span<const Field> fields, ValueAt value_at);

  // Where that many more bytes can be written. One append costs as much as a whole record.
  char* Room(size_t bytes) {
    if (bytes_.size() - size_ < bytes) Reserve(std::max(size_ + bytes, 2 * size_));
    return bytes_.data() + size_;
  }

  std::vector<char> bytes_;
  size_t size_ = 0;  // how many of them are in use
  RelativeBases bases_{};
  size_t position_ = 0;
  size_t count_ = 0;
  struct {
    uint32_t value = 0;
    size_t count = 0;  // with it
    size_t size_before = 0;
    size_t position_before = 0;
  } word_;  // that was added last
};

inline void EntryList::AddNumbers(size_t position, RecordId id, std::span<const NumberField> fields,
                                  const uint64_t* numbers) {
  char* out = Room((fields.size() + 2) * kMaxVarintBytes);
  out = PutVarint(out, position - std::exchange(position_, position));
  out = PutVarint(out, static_cast<uint32_t>(id));
  for (const auto [pick, role, relative, is_signed] : fields) {
    uint64_t number = numbers[pick];
    if (relative) number -= std::exchange(bases_.by_role[static_cast<size_t>(role)], number);
    out = PutVarint(out, relative || is_signed ? ZigZag(number) : number);
  }
  size_ = out - bytes_.data();
  ++count_;
}

template <typename Next>
void EntryList::AddValues(size_t position, RecordId id, uint64_t method, size_t count, Next next) {
  char* out = PutVarint(Room(4 * JavaValue::kMaxBytes), position - position_);
  out = PutVarint(out, static_cast<uint32_t>(id));
  char* const length_at = PutVarint(out, method);
  out = length_at + 1;
  RelativeBases::OfValues& bases = bases_.For(static_cast<uint32_t>(id), method);
  for (size_t i = 0; i < count; ++i) out = next(out, bases[i]);
  const size_t length = out - length_at - 1;
  if (length >= 0x80) std::copy_backward(length_at + 1, out, out + 1);
  size_ = PutVarint(length_at, length) + length - bytes_.data();
  position_ = position;
  ++count_;
}

// Encodes catalogue records as a schema selects them.
class RecordEncoder {
 public:
  // The schema must outlive the encoder.
  explicit RecordEncoder(const Schema& schema);

  // Null if the schema lacks the type.
  const RecordType* Find(RecordId id) const { return selections_[static_cast<size_t>(id)].type; }
  // `values` has every field of the catalogue entry, in its order; any that it lacks at the end
  // are zero. Adds nothing if the schema lacks the type or only counts it.
  void Add(EntryList& list, size_t position, RecordId id, std::span<const Value> values) const;
  void Add(EntryList& list, size_t position, RecordId id,
           std::initializer_list<Value> values) const {
    Add(list, position, id, std::span(values.begin(), values.size()));
  }
  // The same for a type whose fields are all numbers. None may be left out.
  void AddNumbers(EntryList& list, size_t position, RecordId id,
                  std::initializer_list<uint64_t> numbers) const {
    const Selection& selection = selections_[static_cast<size_t>(id)];
    if (selection.type != nullptr && !selection.type->counted)
      list.AddNumbers(position, id, selection.numbers, numbers.begin());
  }

 private:
  struct Selection {
    const RecordType* type = nullptr;
    std::vector<size_t> picks;
    std::vector<NumberField> numbers;
  };

  std::vector<Selection> selections_;  // by RecordId
};

class EntryDecoder {
 public:
  static constexpr uint32_t kMaxTypeId = 65535;
  // Entries and field values together, in one chunk.
  static constexpr size_t kMaxItems = size_t{1} << 22;

  // The schema must outlive the decoder.
  explicit EntryDecoder(const Schema& schema);

  // `word_count` is the number of words in the chunk.
  absl::Status Decode(std::string_view bytes, size_t word_count);
  // Points into the bytes, and lasts until the next Decode.
  std::span<const Entry> entries() const { return entries_; }

 private:
  bool TakeValues(const RecordType& type, std::string_view& bytes, RelativeBases& bases);
  // `chunk_bytes_left` bounds all that is still to be restored.
  std::string_view Restore(std::string_view values, RelativeBases::OfValues& bases,
                           size_t chunk_bytes_left);

  std::vector<const RecordType*> types_;  // by id
  std::vector<Entry> entries_;
  std::vector<Value> values_;
  std::string restored_;  // never grows past its capacity while values point into it
};

// The value of a list field, and back. Unpacking stops at a number that is cut short.
std::string PackList(std::span<const uint64_t> numbers);
std::vector<uint64_t> UnpackList(std::string_view bytes);

}  // namespace startrail
