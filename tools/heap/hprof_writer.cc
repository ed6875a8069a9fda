#include "tools/heap/hprof_writer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace startrail {
namespace {

// Where each field goes in the record of an instance: its own class's first.
struct RecordLayout {
  struct Place {
    size_t offset;
    BasicType type;
  };

  RecordLayout(const ClassTable& classes, const HeapClass& type) : element(ElementType(type.name)) {
    for (const HeapClass* owner = &type; owner != nullptr; owner = classes.SuperOf(*owner)) {
      for (const InstanceField& field : owner->fields) {
        places[type.first_slot + field.position] = {bytes, field.type};
        bytes += SizeOf(field.type, kIdBytes);
      }
    }
  }

  std::optional<BasicType> element;
  absl::flat_hash_map<uint32_t, Place> places;
  size_t bytes = 0;
};

class ObjectWriter final : public ObjectVisitor {
 public:
  ObjectWriter(const ClassTable& classes, HprofOutput& out)
      : classes_(classes), out_(out), layouts_(classes.all().size()) {}

  void OnObject(const HeapObject& object) override {
    EndObject();
    const HeapClass* type = classes_.Find(object.class_id);
    if (type == nullptr) {
      malformed_ = true;
      return;
    }
    std::optional<RecordLayout>& layout = layouts_[classes_.IndexOf(*type)];
    if (!layout) layout.emplace(classes_, *type);
    if (layout->element) {
      StartArray(object, *layout->element);
      return;
    }
    out_.StartHeapRecord(hprof::kInstance, 2 * kIdBytes + 8 + layout->bytes);
    out_.Put(object.id, kHprofEmptyStack, object.class_id, static_cast<uint32_t>(layout->bytes));
    instance_ = &*layout;
    fields_.assign(layout->bytes, '\0');
  }

  void OnReference(uint32_t slot, ObjectId target) override {
    if (instance_ != nullptr) {
      SetField(slot, static_cast<uint64_t>(target), /*is_reference=*/true);
    } else if (element_ != BasicType::kObject || slot < written_) {
      malformed_ = true;
    } else if (slot < length_) {
      out_.Zeros((slot - written_) * kIdBytes);
      out_.Put(target);
      written_ = slot + 1;
    }
  }

  void OnValue(uint32_t slot, uint64_t bits) override {
    if (instance_ != nullptr) SetField(slot, bits, /*is_reference=*/false);
  }

  void OnElements(std::string_view bytes) override {
    const size_t width = SizeOf(element_, kIdBytes);
    if (element_ == BasicType::kObject || bytes.size() % width != 0) {
      malformed_ = true;
      return;
    }
    std::string run(bytes.substr(0, (length_ - written_) * width));
    for (size_t at = 0; width > 1 && at < run.size(); at += width) {
      std::reverse(&run[at], &run[at + width]);
    }
    out_.Bytes(run);
    written_ += run.size() / width;
  }

  absl::StatusOr<uint64_t> Finish() {
    EndObject();
    if (malformed_) return absl::DataLossError("the dump's objects do not match their classes");
    return shortened_;
  }

 private:
  void StartArray(const HeapObject& object, BasicType element) {
    const bool primitive = element != BasicType::kObject;
    const uint64_t head = kIdBytes + 8 + (primitive ? 1 : kIdBytes);
    const uint64_t width = SizeOf(element, kIdBytes);
    element_ = element;
    length_ = std::min<uint64_t>(object.length, (HprofOutput::kMaxRecordBytes - head) / width);
    if (length_ < object.length) ++shortened_;
    out_.StartHeapRecord(primitive ? hprof::kPrimitiveArray : hprof::kObjectArray,
                         head + length_ * width);
    out_.Put(object.id, kHprofEmptyStack, static_cast<uint32_t>(length_));
    if (primitive) {
      out_.Put(element);
    } else {
      out_.Put(object.class_id);
    }
  }

  // A slot without a field is one that the dump leaves out on purpose.
  void SetField(uint32_t slot, uint64_t bits, bool is_reference) {
    const auto found = instance_->places.find(slot);
    if (found == instance_->places.end()) return;
    const auto [offset, type] = found->second;
    malformed_ |= is_reference != (type == BasicType::kObject);
    for (size_t i = SizeOf(type, kIdBytes); i-- > 0; bits >>= 8) {
      fields_[offset + i] = static_cast<char>(bits);
    }
  }

  void EndObject() {
    if (instance_ != nullptr) out_.Bytes(fields_);
    out_.Zeros((length_ - written_) * SizeOf(element_, kIdBytes));
    instance_ = nullptr;
    length_ = written_ = 0;
  }

  const ClassTable& classes_;
  HprofOutput& out_;
  std::vector<std::optional<RecordLayout>> layouts_;
  // An instance is gathered, as its fields come in any order. An array is written as it comes.
  const RecordLayout* instance_ = nullptr;
  std::string fields_;
  BasicType element_ = BasicType::kObject;
  uint64_t length_ = 0;
  uint64_t written_ = 0;
  uint64_t shortened_ = 0;
  bool malformed_ = false;
};

}  // namespace

absl::StatusOr<uint64_t> WriteHprof(Dump& dump, uint64_t unix_millis, OutputFile& file) {
  HprofOutput out(file, unix_millis);
  WriteHprofOutline(dump, out);
  ObjectWriter objects(dump.classes(), out);
  if (absl::Status status = dump.Visit(objects); !status.ok()) return status;
  absl::StatusOr<uint64_t> shortened = objects.Finish();
  if (shortened.ok()) out.Finish();
  return shortened;
}

}  // namespace startrail
