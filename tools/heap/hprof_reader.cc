#include "tools/heap/hprof_reader.h"

#include <sys/stat.h>

#include <array>
#include <utility>

#include "tools/heap/hprof.h"
#include "tools/heap/hprof_input.h"
#include "tools/heap/hprof_outline.h"

namespace startrail {
namespace {

// How the JVM laid objects out. The defaults are those of a 64-bit heap under 32 GB.
struct Layout {
  uint64_t reference = 4;
  uint64_t header = 12;
  uint64_t array_header = 16;
};

uint64_t Align(uint64_t bytes) { return (bytes + 7) & ~uint64_t{7}; }

// The constants of Unsafe, which the dump has as statics, give the layout away.
Layout FindLayout(const ClassTable& classes, size_t id_size) {
  Layout layout = id_size == 4 ? Layout{4, 8, 12} : Layout();
  const HeapClass* unsafe = classes.FindBootClass("jdk.internal.misc.Unsafe");
  if (unsafe == nullptr) unsafe = classes.FindBootClass("sun.misc.Unsafe");
  if (unsafe == nullptr) return layout;
  for (const StaticField& field : unsafe->statics) {
    if (field.name == "ARRAY_OBJECT_INDEX_SCALE" && field.value == 8) layout.reference = 8;
    if (field.name == "ARRAY_BYTE_BASE_OFFSET" && field.value >= 12 && field.value <= 24) {
      layout.array_header = field.value;
      layout.header = field.value == 24 ? 16 : field.value - 4;
    }
  }
  return layout;
}

class HprofDump final : public Dump {
 public:
  explicit HprofDump(std::string path) : path_(std::move(path)) {}

  absl::Status Open(std::vector<std::string>& problems) {
    HprofInput input(path_);
    HprofOutline first_pass = ReadHprofOutline(input);
    if (!input.ok() && first_pass.good_bytes == 0) return input.status();
    if (!input.ok()) problems.emplace_back(input.status().message());
    good_bytes_ = first_pass.good_bytes;
    outline_records_ = std::move(first_pass.outline_records);
    if (absl::Status status = LayOut(first_pass.outline.classes, input.id_size()); !status.ok()) {
      return status;
    }
    return SetOutline(std::move(first_pass.outline));
  }

  absl::Status Visit(ObjectVisitor& visitor) override {
    if (good_bytes_ == 0) return absl::OkStatus();
    HprofInput input(path_);
    const auto on_heap_record = [&](uint8_t tag, uint64_t /*end*/) {
      if (tag == hprof::kInstance) {
        ReadInstance(input, visitor);
      } else if (tag == hprof::kObjectArray || tag == hprof::kPrimitiveArray) {
        ReadArray(tag, input, visitor);
      } else {
        input.Skip(outline_records_[input.offset()]);
      }
      return input.offset() < good_bytes_;
    };
    input.ReadRecords([](uint8_t /*tag*/, uint64_t /*end*/) {}, on_heap_record);
    return input.status();
  }

 private:
  // Totals over a class and its superclasses.
  struct Shape {
    uint64_t heap_bytes = 0;
    uint64_t file_bytes = 0;
  };

  absl::Status LayOut(std::vector<HeapClass>& types, size_t id_size) {
    const absl::StatusOr<ClassTable> table = ClassTable::Build(types);
    if (!table.ok()) return table.status();
    layout_ = FindLayout(*table, id_size);
    std::vector<Shape> own(types.size());
    for (size_t i = 0; i < types.size(); ++i) {
      for (const InstanceField& field : types[i].fields) {
        own[i].heap_bytes += SizeOf(field.type, layout_.reference);
        own[i].file_bytes += SizeOf(field.type, id_size);
      }
    }
    for (HeapClass& type : types) {
      Shape& shape = shapes_.emplace_back(Shape{layout_.header, 0});
      uint32_t position = 0;
      for (const HeapClass* owner = &type; owner != nullptr; owner = table->SuperOf(*owner)) {
        shape.heap_bytes += own[table->IndexOf(*owner)].heap_bytes;
        shape.file_bytes += own[table->IndexOf(*owner)].file_bytes;
        if (owner != &type) position += owner->fields.size();
      }
      for (InstanceField& field : type.fields) field.position = position++;
      const std::optional<BasicType> element = ElementType(type.name);
      if (element) array_classes_[static_cast<size_t>(*element)] = type.id;
    }
    const HeapClass* class_class = table->FindBootClass("java.lang.Class");
    for (HeapClass& type : types) {
      if (class_class != nullptr) type.size = shapes_[table->IndexOf(*class_class)].heap_bytes;
      for (const StaticField& field : type.statics) {
        if (!field.name.starts_with('<')) type.size += SizeOf(field.type, layout_.reference);
      }
      type.size = Align(type.size);
    }
    return absl::OkStatus();
  }

  void ReadInstance(HprofInput& input, ObjectVisitor& visitor) const {
    HeapObject object;
    object.id = input.Id();
    input.Skip(4);
    object.class_id = input.Id();
    const uint32_t bytes = input.U4();
    const HeapClass* type = classes().Find(object.class_id);
    if (type == nullptr) {
      object.size = Align(layout_.header + bytes);
      visitor.OnObject(object);
      input.Skip(bytes);
      return;
    }
    const Shape& shape = shapes_[classes().IndexOf(*type)];
    if (bytes < shape.file_bytes) {
      input.Fail("an instance of " + type->name + " is too short for its fields");
      return;
    }
    object.size = Align(shape.heap_bytes);
    visitor.OnObject(object);
    for (; type != nullptr; type = classes().SuperOf(*type)) {
      for (const InstanceField& field : type->fields) {
        const uint64_t value = input.Number(SizeOf(field.type, input.id_size()));
        if (field.type == BasicType::kObject && value != 0) {
          visitor.OnReference(field.position, ObjectId{value});
        }
      }
    }
    input.Skip(bytes - shape.file_bytes);
  }

  void ReadArray(uint8_t tag, HprofInput& input, ObjectVisitor& visitor) const {
    HeapObject object;
    object.id = input.Id();
    input.Skip(4);
    object.length = input.U4();
    const bool primitive = tag == hprof::kPrimitiveArray;
    const BasicType element = primitive ? input.Type() : BasicType::kObject;
    object.class_id = primitive ? array_classes_[static_cast<size_t>(element)] : input.Id();
    const uint64_t bytes = object.length * SizeOf(element, layout_.reference);
    object.size = Align(layout_.array_header + bytes);
    visitor.OnObject(object);
    if (primitive) {
      input.Skip(bytes);
      return;
    }
    for (uint32_t index = 0; index < object.length && input.ok(); ++index) {
      const ObjectId target = input.Id();
      if (target != ObjectId::kNone) visitor.OnReference(index, target);
    }
  }

  const std::string path_;
  uint64_t good_bytes_ = 0;
  absl::flat_hash_map<uint64_t, uint64_t> outline_records_;
  Layout layout_;
  std::vector<Shape> shapes_;
  std::array<ObjectId, static_cast<size_t>(BasicType::kLong) + 1> array_classes_{};
};

}  // namespace

bool IsHprofFile(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return false;
  const HprofInput input(path);
  return input.ok() || absl::IsDataLoss(input.status());
}

absl::StatusOr<std::unique_ptr<Dump>> OpenHprof(const std::string& path,
                                                std::vector<std::string>& problems) {
  auto dump = std::make_unique<HprofDump>(path);
  if (absl::Status status = dump->Open(problems); !status.ok()) return status;
  return dump;
}

}  // namespace startrail
