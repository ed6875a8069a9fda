#include "tools/heap/hprof_reader.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tools/heap/hprof.h"
#include "tools/heap/hprof_input.h"

namespace startrail {
namespace {

class HprofDump final : public Dump {
 public:
  HprofDump(std::string path, HprofOutline first_pass)
      : path_(std::move(path)), first_pass_(std::move(first_pass)) {}

  absl::Status Open(size_t id_size, bool is_android) {
    std::vector<HeapClass>& types = first_pass_.outline.classes;
    const absl::StatusOr<ClassTable> table = ClassTable::Build(types);
    if (!table.ok()) return table.status();
    sizes_ = ObjectSizes(*table, first_pass_.evidence, id_size, is_android);
    LayOut(*table, types, id_size);
    return SetOutline(std::move(first_pass_.outline));
  }

  absl::Status Visit(ObjectVisitor& visitor) override {
    HprofInput input(path_);
    input.Skip(first_pass_.start - input.offset());
    while (input.offset() < first_pass_.good_bytes) {
      const std::optional<HprofInput::Header> header = input.NextRecord();
      if (!header) {
        input.Fail("the file changed while it was read");
        break;
      }
      const uint64_t end = header->holds_heap() ? std::min(header->end, first_pass_.good_bytes) : 0;
      while (input.ok() && input.offset() < end) ReadHeapRecord(input, visitor);
      if (input.offset() < first_pass_.good_bytes) input.EndRecord(*header);
    }
    return input.status();
  }

 private:
  void LayOut(const ClassTable& table, std::vector<HeapClass>& types, size_t id_size) {
    std::vector<uint64_t> own_bytes(types.size());
    for (size_t i = 0; i < types.size(); ++i) {
      for (const InstanceField& field : types[i].fields)
        own_bytes[i] += SizeOf(field.type, id_size);
    }
    for (HeapClass& type : types) {
      uint64_t& file_bytes = file_bytes_.emplace_back();
      uint32_t position = 0;
      for (const HeapClass* owner = &type; owner != nullptr; owner = table.SuperOf(*owner)) {
        file_bytes += own_bytes[table.IndexOf(*owner)];
        if (owner != &type) position += owner->fields.size();
      }
      for (InstanceField& field : type.fields) field.position = position++;
      type.size = sizes_.OfClassObject(table.IndexOf(type));
      const std::optional<BasicType> element = ElementType(type.name);
      if (element) array_classes_[static_cast<size_t>(*element)] = type.id;
    }
  }

  void ReadHeapRecord(HprofInput& input, ObjectVisitor& visitor) {
    const auto tag = static_cast<uint8_t>(input.Number(1));
    if (tag == hprof::kInstance) {
      ReadInstance(input, visitor);
    } else if (tag == hprof::kObjectArray || tag == hprof::kPrimitiveArray ||
               tag == hprof::kPrimitiveArrayWithoutData) {
      ReadArray(tag, input, visitor);
    } else {
      input.Skip(first_pass_.outline_records[input.offset()]);
    }
  }

  void ReadInstance(HprofInput& input, ObjectVisitor& visitor) const {
    HeapObject object;
    object.id = input.Id();
    input.Skip(4);
    object.class_id = input.Id();
    const uint32_t bytes = input.U4();
    const HeapClass* type = classes().Find(object.class_id);
    if (type == nullptr) {
      object.size = sizes_.OfFields(bytes);
      visitor.OnObject(object);
      input.Skip(bytes);
      return;
    }
    const uint64_t field_bytes = file_bytes_[classes().IndexOf(*type)];
    if (bytes < field_bytes) {
      input.Fail("an instance of " + type->name + " is too short for its fields");
      return;
    }
    object.size = sizes_.OfInstance(classes().IndexOf(*type));
    visitor.OnObject(object);
    const bool with_values = visitor.NeedsValues();
    for (; type != nullptr; type = classes().SuperOf(*type)) {
      for (const InstanceField& field : type->fields) {
        const uint64_t value = input.Number(SizeOf(field.type, input.id_size()));
        if (with_values && field.type != BasicType::kObject) visitor.OnValue(field.position, value);
        if (field.type == BasicType::kObject && value != 0) {
          visitor.OnReference(field.position, ObjectId{value});
        }
      }
    }
    input.Skip(bytes - field_bytes);
  }

  void ReadArray(uint8_t tag, HprofInput& input, ObjectVisitor& visitor) const {
    HeapObject object;
    object.id = input.Id();
    input.Skip(4);
    object.length = input.U4();
    const bool primitive = tag != hprof::kObjectArray;
    const BasicType element = primitive ? input.Type() : BasicType::kObject;
    object.class_id = primitive ? array_classes_[static_cast<size_t>(element)] : input.Id();
    object.size = sizes_.OfArray(element, object.length);
    visitor.OnObject(object);
    if (primitive) {
      if (tag != hprof::kPrimitiveArray) return;
      const size_t width = SizeOf(element, 0);
      uint64_t left = object.length;
      for (; left > 0 && input.ok() && visitor.NeedsValues(); --left) {
        const uint64_t bits = input.Number(width);
        visitor.OnElements({reinterpret_cast<const char*>(&bits), width});
      }
      input.Skip(left * width);
      return;
    }
    for (uint32_t index = 0; index < object.length && input.ok(); ++index) {
      const ObjectId target = input.Id();
      if (target != ObjectId::kNone) visitor.OnReference(index, target);
    }
  }

  const std::string path_;
  HprofOutline first_pass_;  // Open takes its outline
  ObjectSizes sizes_;
  std::vector<uint64_t> file_bytes_;  // by class: what the fields of an instance take in the file
  std::array<ObjectId, static_cast<size_t>(BasicType::kLong) + 1> array_classes_{};
};

}  // namespace

bool IsHprofFile(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return false;
  const HprofInput input(path);
  return input.ok() || absl::IsDataLoss(input.status());
}

absl::StatusOr<HprofFile> HprofFile::Open(const std::string& path,
                                          std::vector<std::string>& problems) {
  HprofInput input(path);
  HprofFile file;
  file.path_ = path;
  file.outlines_ = ReadHprofOutlines(input);
  file.id_size_ = input.id_size();
  file.is_android_ = input.is_android();
  if (!input.ok()) {
    if (file.outlines_.empty() || file.outlines_[0].good_bytes == 0) return input.status();
    problems.emplace_back(input.status().message());
  }
  uint64_t number = 0;
  for (const HprofOutline& outline : file.outlines_) {
    file.list_.Add({.number = ++number, .time = outline.microseconds * 1000, .has_values = true});
    if (outline.complete) file.list_.Complete(number);
  }
  return file;
}

absl::StatusOr<std::unique_ptr<Dump>> HprofFile::Read(const DumpInfo& info) const {
  auto dump = std::make_unique<HprofDump>(path_, outlines_.at(info.number - 1));
  if (absl::Status status = dump->Open(id_size_, is_android_); !status.ok()) return status;
  return dump;
}

}  // namespace startrail
