#include "tools/heap/addressed_dump.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tools/heap/heap_graph.h"
#include "tools/heap/node_index.h"

namespace startrail {
namespace {

constexpr uint64_t kFirstAddress = uint64_t{1} << 32;
constexpr uint64_t kArrayHeader = 16;

// Tells arrays of references from other objects.
class ArrayAwareVisitor : public ObjectVisitor {
 public:
  explicit ArrayAwareVisitor(const ClassTable& classes) {
    for (const HeapClass& type : classes.all()) {
      if (ElementType(type.name) == BasicType::kObject) array_classes_.insert(type.id);
    }
  }
  void OnReference(uint32_t /*slot*/, ObjectId /*target*/) override {}

 protected:
  bool IsArray(const HeapObject& object) const { return array_classes_.contains(object.class_id); }

 private:
  absl::flat_hash_set<ObjectId> array_classes_;
};

class IdCheck final : public ArrayAwareVisitor {
 public:
  using ArrayAwareVisitor::ArrayAwareVisitor;

  void OnObject(const HeapObject& object) override {
    if (!IsArray(object)) return;
    const auto id = static_cast<uint64_t>(object.id);
    const uint64_t length = object.length;
    ++arrays_;
    is_default_layout_ &= object.size == (kArrayHeader + 4 * length + 7) / 8 * 8;
    looks_compressed_ |= id > last_start_ && id < last_end_;
    last_start_ = id;
    last_end_ = id + kArrayHeader + 8 * length;
  }

  // No ids could make a single array look compressed.
  bool passed() const { return is_default_layout_ && (looks_compressed_ || arrays_ < 2); }

 private:
  uint64_t arrays_ = 0;
  bool is_default_layout_ = true;
  bool looks_compressed_ = false;
  uint64_t last_start_ = 0;
  uint64_t last_end_ = 0;
};

// Arrays of references lie apart from the rest, so that each ends where the next one starts.
class Placement final : public ArrayAwareVisitor {
 public:
  using ArrayAwareVisitor::ArrayAwareVisitor;

  absl::Status Place(Dump& dump) {
    for (const HeapClass& type : dump.outline().classes)
      OnObject({.id = type.id, .size = type.size});
    if (absl::Status status = dump.Visit(*this); !status.ok()) return status;
    if (ids_.size() > HeapGraph::kMaxNodes) {
      return absl::ResourceExhaustedError("the dump is over the limit of 2 billion objects");
    }
    for (size_t i = 1; i < ids_.size(); ++i) {
      addresses_[i] += kFirstAddress + (is_array_[i] ? other_bytes_ : 0);
    }
    index_.emplace(ids_);
    return absl::OkStatus();
  }

  void OnObject(const HeapObject& object) override {
    uint64_t& used = IsArray(object) ? array_bytes_ : other_bytes_;
    ids_.push_back(object.id);
    is_array_.push_back(IsArray(object));
    addresses_.push_back(used);
    used += object.size != 0 ? object.size : kUnknownSize;
  }

  // Null for an object that the dump lacks.
  ObjectId AddressOf(ObjectId id) const {
    return id == ObjectId::kNone ? id : ObjectId{addresses_[index_->Find(id)]};
  }

 private:
  static constexpr uint64_t kUnknownSize = 256;  // a multiple of every alignment

  BigVector<ObjectId> ids_ = {ObjectId::kNone};
  BigVector<uint64_t> addresses_ = {0};
  std::vector<bool> is_array_ = {false};
  std::optional<NodeIndex> index_;
  uint64_t array_bytes_ = 0;
  uint64_t other_bytes_ = 0;
};

class AddressedDump final : public Dump, private ObjectVisitor {
 public:
  explicit AddressedDump(std::unique_ptr<Dump> dump)
      : dump_(std::move(dump)), placement_(dump_->classes()) {}

  absl::Status Open() {
    if (absl::Status status = placement_.Place(*dump_); !status.ok()) return status;
    HeapOutline outline = dump_->outline();
    for (HeapClass& type : outline.classes) {
      for (ObjectId* id : {&type.id, &type.super, &type.loader}) Move(*id);
      for (StaticField& field : type.statics) {
        if (field.type != BasicType::kObject) continue;
        field.value = static_cast<uint64_t>(placement_.AddressOf(ObjectId{field.value}));
      }
    }
    for (HeapThread& thread : outline.threads) {
      Move(thread.object);
      for (HeapFrame& frame : thread.frames) Move(frame.class_id);
    }
    for (HeapRoot& root : outline.roots) Move(root.object);
    return SetOutline(std::move(outline));
  }

  absl::Status Visit(ObjectVisitor& visitor) override {
    visitor_ = &visitor;
    return dump_->Visit(*this);
  }

 private:
  void Move(ObjectId& id) const { id = placement_.AddressOf(id); }

  void OnObject(const HeapObject& object) override {
    visitor_->OnObject({placement_.AddressOf(object.id), placement_.AddressOf(object.class_id),
                        object.size, object.length});
  }
  void OnReference(uint32_t slot, ObjectId target) override {
    visitor_->OnReference(slot, placement_.AddressOf(target));
  }
  void OnValue(uint32_t slot, uint64_t bits) override { visitor_->OnValue(slot, bits); }
  void OnElements(std::string_view bytes) override { visitor_->OnElements(bytes); }

  const std::unique_ptr<Dump> dump_;
  Placement placement_;
  ObjectVisitor* visitor_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Dump>> WithIdsForHprof(std::unique_ptr<Dump> dump) {
  IdCheck check(dump->classes());
  if (absl::Status status = dump->Visit(check); !status.ok()) return status;
  if (check.passed()) return dump;
  auto addressed = std::make_unique<AddressedDump>(std::move(dump));
  if (absl::Status status = addressed->Open(); !status.ok()) return status;
  return addressed;
}

}  // namespace startrail
