#include "tools/heap/object_fields.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/utf8.h"
#include "tools/analyzer/model/values.h"

namespace startrail {
namespace {

// Of the string that is asked for, and of those that it refers to.
constexpr uint64_t kMostOwnChars = 1 << 20;
constexpr uint64_t kMostOtherChars = 200;

struct Contents {
  uint64_t most_elements = 0;
  std::optional<HeapObject> object = {};
  std::map<uint32_t, uint64_t> slots = {};  // an id or a primitive's bits; missing for zero
  std::string elements = {};                // of a primitive array
};

// Reads the objects that are asked for, in one pass over the dump.
class ContentReader final : public ObjectVisitor {
 public:
  void Ask(ObjectId id, uint64_t most_elements) {
    if (id == ObjectId::kNone) return;
    Contents& contents = contents_[id];
    if (contents.object && contents.most_elements >= most_elements) return;
    contents = {std::max(contents.most_elements, most_elements)};
    has_questions_ = true;
  }
  absl::Status Read(Dump& dump) {
    return std::exchange(has_questions_, false) ? dump.Visit(*this) : absl::OkStatus();
  }
  // Null if the dump lacks it.
  const Contents* Find(ObjectId id) const {
    const auto found = contents_.find(id);
    return found == contents_.end() || !found->second.object ? nullptr : &found->second;
  }

  void OnObject(const HeapObject& object) override {
    const auto found = contents_.find(object.id);
    current_ = found == contents_.end() || found->second.object ? nullptr : &found->second;
    if (current_ != nullptr) current_->object = object;
  }
  void OnReference(uint32_t slot, ObjectId target) override {
    OnValue(slot, static_cast<uint64_t>(target));
  }
  bool NeedsValues() const override { return current_ != nullptr; }
  void OnValue(uint32_t slot, uint64_t bits) override {
    if (current_ != nullptr && (current_->object->length == 0 || slot < current_->most_elements))
      current_->slots[slot] = bits;
  }
  void OnElements(std::string_view bytes) override {
    if (current_ == nullptr) return;
    const uint64_t room = current_->most_elements * sizeof(uint64_t) - current_->elements.size();
    current_->elements += bytes.substr(0, room);
    if (bytes.size() >= room) current_ = nullptr;
  }

 private:
  absl::node_hash_map<ObjectId, Contents> contents_;
  Contents* current_ = nullptr;
  bool has_questions_ = false;
};

struct Field {
  std::string name;
  BasicType type = BasicType::kObject;
  uint64_t bits = 0;
};

uint64_t BitsAt(const Contents& contents, uint32_t slot) {
  const auto found = contents.slots.find(slot);
  return found == contents.slots.end() ? 0 : found->second;
}

uint64_t ElementAt(const Contents& array, uint64_t index, size_t width) {
  uint64_t bits = 0;
  if ((index + 1) * width <= array.elements.size())
    std::memcpy(&bits, &array.elements[index * width], width);
  return bits;
}

TableCell PrimitiveCell(BasicType type, uint64_t bits) {
  const char kind = "ZCFDBSIJ"[static_cast<int>(type) - static_cast<int>(BasicType::kBoolean)];
  const size_t unused_bits = 64 - 8 * SizeOf(type, 0);
  const int64_t number = static_cast<int64_t>(bits << unused_bits) >> unused_bits;
  if (type >= BasicType::kByte) return number;
  const std::string text = PrimitiveText({kind, number});
  const bool is_real =
      (kind == 'F' || kind == 'D') && std::isfinite(std::strtod(text.c_str(), nullptr));
  return is_real ? TableCell(std::strtod(text.c_str(), nullptr)) : TableCell(text);
}

class FieldRows {
 public:
  FieldRows(Dump& dump, bool has_values) : dump_(dump), has_values_(has_values) {}

  absl::StatusOr<Table> Make(ObjectId id, uint64_t most_elements) {
    reader_.Ask(id, most_elements);
    if (absl::Status status = reader_.Read(dump_); !status.ok()) return status;
    std::vector<Field> fields = {{"this", BasicType::kObject, static_cast<uint64_t>(id)}};
    if (const HeapClass* const type = dump_.classes().Find(id)) {
      for (const StaticField& field : type->statics)
        fields.push_back({field.name, field.type, field.value});
    } else if (const Contents* const object = reader_.Find(id)) {
      AddFields(*object, fields);
    } else {
      return absl::NotFoundError(
          absl::StrCat("the dump has no object ", static_cast<uint64_t>(id)));
    }
    // The objects that it refers to, and then the characters of those that are strings.
    for (const bool characters : {false, true}) {
      for (const Field& field : fields) {
        if (field.type != BasicType::kObject) continue;
        characters ? reader_.Ask(CharactersOf(ObjectId{field.bits}), MostChars(field, fields))
                   : reader_.Ask(ObjectId{field.bits}, 0);
      }
      if (absl::Status status = reader_.Read(dump_); !status.ok()) return status;
    }
    Table table{ColumnsNamed({"field", "type", "value", "id", "length"})};
    for (const Field& field : fields) table.rows.push_back(RowOf(field, MostChars(field, fields)));
    return table;
  }

 private:
  static uint64_t MostChars(const Field& field, const std::vector<Field>& fields) {
    return &field == fields.data() ? kMostOwnChars : kMostOtherChars;
  }
  const HeapClass* TypeOf(const Contents& of) const {
    return dump_.classes().Find(of.object->class_id);
  }

  // An instance's come with those of its superclasses first.
  void AddFields(const Contents& object, std::vector<Field>& fields) const {
    const HeapClass* const type = TypeOf(object);
    if (type == nullptr) return;
    if (const std::optional<BasicType> element = ElementType(type->name)) {
      for (uint32_t i = 0; i < std::min<uint64_t>(object.object->length, object.most_elements);
           ++i) {
        fields.push_back({absl::StrCat("[", i, "]"), *element,
                          element == BasicType::kObject
                              ? BitsAt(object, i)
                              : ElementAt(object, i, SizeOf(*element, 0))});
      }
      return;
    }
    const auto start = std::ssize(fields);
    for (const HeapClass* owner = type; owner != nullptr; owner = dump_.classes().SuperOf(*owner)) {
      auto at = fields.begin() + start;
      for (const InstanceField& field : owner->fields) {
        at = 1 + fields.insert(at, {field.name, field.type,
                                    BitsAt(object, type->first_slot + field.position)});
      }
    }
  }

  // Nothing unless the object is a string, and has that field.
  std::optional<uint64_t> StringField(ObjectId id, std::string_view name) const {
    const Contents* const object = reader_.Find(id);
    const HeapClass* const type = object == nullptr ? nullptr : TypeOf(*object);
    if (type == nullptr || type->name != "java.lang.String") return std::nullopt;
    const auto field = std::ranges::find(type->fields, name, &InstanceField::name);
    if (field == type->fields.end()) return std::nullopt;
    return BitsAt(*object, type->first_slot + field->position);
  }
  ObjectId CharactersOf(ObjectId id) const {
    return ObjectId{StringField(id, "value").value_or(0)};
  }

  // Before JDK 9 a string has an array of char, and since then one of byte with a coder.
  void AddText(ObjectId string, uint64_t most_chars, TableRow& row) const {
    const Contents* const array = reader_.Find(CharactersOf(string));
    const HeapClass* const type = array == nullptr ? nullptr : TypeOf(*array);
    if (type == nullptr) return;
    const bool has_pairs = StringField(string, "coder").value_or(0) != 0;
    const size_t width = has_pairs || type->name == "char[]" ? 2 : 1;
    const uint64_t length = array->object->length / (has_pairs ? 2 : 1);
    row.back() = length;
    if (!has_values_) return;
    const uint64_t shown = std::min(length, most_chars);
    std::string text;
    for (uint64_t i = 0; i < shown; ++i) {
      auto code = static_cast<char32_t>(ElementAt(*array, i, width));
      const uint64_t next = i + 1 < shown ? ElementAt(*array, i + 1, width) : 0;
      if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
        ++i;
      }
      AppendUtf8(code, text);
    }
    row[2] = shown < length ? text + "..." : text;
  }

  TableRow RowOf(const Field& field, uint64_t most_chars) const {
    if (field.type != BasicType::kObject) {
      return {field.name,
              std::string(NameOf(field.type)),
              has_values_ ? PrimitiveCell(field.type, field.bits) : TableCell(),
              {},
              {}};
    }
    if (field.bits == 0) return {field.name, "null", {}, {}, {}};
    const ObjectId id{field.bits};
    TableRow row = {field.name, "<unknown class>", {}, field.bits, {}};
    if (const HeapClass* const type = dump_.classes().Find(id)) row[1] = "class " + type->name;
    const Contents* const object = reader_.Find(id);
    const HeapClass* const type = object == nullptr ? nullptr : TypeOf(*object);
    if (type == nullptr) return row;
    row[1] = type->name;
    if (ElementType(type->name)) row.back() = uint64_t{object->object->length};
    AddText(id, most_chars, row);
    return row;
  }

  Dump& dump_;
  const bool has_values_;
  ContentReader reader_;
};

}  // namespace

absl::StatusOr<Table> FieldTable(Dump& dump, ObjectId id, bool has_values, uint64_t most_elements) {
  return FieldRows(dump, has_values).Make(id, std::min<uint64_t>(most_elements, UINT32_MAX));
}

}  // namespace startrail
