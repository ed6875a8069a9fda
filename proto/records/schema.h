// Describes record types. A trace's header holds one Schema, which is all that a reader needs to
// decode its records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace startrail {

enum class FieldType : uint8_t {
  kUnsigned,
  kSigned,
  kBool,
  kString,  // UTF-8, in which a lone surrogate is three bytes and NUL is one
  kBytes,
  kList,  // unsigned numbers
};

// What a field means to a printer or view that has never seen its record type.
enum class FieldRole : uint8_t { kLabel, kTime, kAmount, kCoordinate, kReference };

struct Field {
  std::string name;
  FieldType type = FieldType::kUnsigned;
  FieldRole role = FieldRole::kLabel;
  std::string entity = {};  // the record type that a reference points to; id 0 is "none"
  // A number that is stored as its difference from the last such one of its role. Readers see no
  // change, and one that grows steadily compresses far better.
  bool relative = false;
  // Text that is ready to print, with its own quotes. A trace cannot declare such a field.
  bool preformatted = false;
};

enum class RecordKind : uint8_t {
  kEntity,  // its first field is its id; a later record with the same id replaces it
  kTable,   // holds for the rest of the trace, so every part of a split trace repeats it
  kNote,    // says something about the trace at this point, whatever the spec
  kEvent,
};

struct RecordType {
  uint32_t id = 0;  // from 1
  std::string name;
  RecordKind kind = RecordKind::kEvent;
  std::vector<Field> fields;
  bool counted = false;       // the trace holds only a total
  bool names_thread = false;  // the spec asked for env_id
  // Above 1, the trace holds only every Nth event, as a plain record even if the flow implies it.
  uint64_t period = 1;

  std::optional<size_t> FindField(std::string_view field_name) const {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].name == field_name) return i;
    }
    return std::nullopt;
  }
};

// Holds only the record types, and of those only the fields, that the trace was asked to have.
struct Schema {
  std::vector<RecordType> types;

  const RecordType* Find(std::string_view name) const {
    for (const RecordType& type : types) {
      if (type.name == name) return &type;
    }
    return nullptr;
  }
};

}  // namespace startrail
