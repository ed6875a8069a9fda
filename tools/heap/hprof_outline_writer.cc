
#include <algorithm>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "tools/heap/hprof_writer.h"

namespace startrail {
namespace {

constexpr size_t kMaxFields = 0xffff;

// a.b.C as a/b/C, and a.b.C[] as [La/b/C;.
std::string InternalName(std::string_view java_name) {
  std::string dimensions;
  std::string name(java_name);
  std::optional<BasicType> element;
  for (; name.ends_with("[]"); name.resize(name.size() - 2)) {
    element = ElementType(name);
    dimensions += '[';
  }
  std::replace(name.begin(), name.end(), '/', '+');  // before the suffix of a hidden class
  std::replace(name.begin(), name.end(), '.', '/');
  if (!element) return name;
  if (*element == BasicType::kObject) return dimensions + "L" + name + ";";
  return dimensions +
         "ZCFDBSIJ"[static_cast<int>(*element) - static_cast<int>(BasicType::kBoolean)];
}

class OutlineWriter {
 public:
  OutlineWriter(const Dump& dump, HprofOutput& out)
      : outline_(dump.outline()), classes_(dump.classes()), out_(out) {}

  void Write() {
    for (const HeapClass& type : outline_.classes) WriteNames(type);
    out_.WriteRecord(hprof::kStackTrace, kHprofEmptyStack, uint32_t{0}, uint32_t{0});
    for (uint32_t serial = 1; serial <= outline_.threads.size(); ++serial) WriteStack(serial);
    for (const HeapClass& type : outline_.classes) WriteClass(type);
    for (uint32_t serial = 1; serial <= outline_.threads.size(); ++serial) WriteThread(serial);
    for (const HeapRoot& root : outline_.roots) WriteRoot(root);
  }

 private:
  // Writes the string when it is new, which must be before the heap dump starts.
  ObjectId StringId(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, ObjectId{strings_.size() + 1});
    if (is_new) {
      out_.StartRecord(hprof::kString, kIdBytes + text.size());
      out_.Put(entry->second);
      out_.Bytes(text);
    }
    return entry->second;
  }

  uint32_t SerialOf(const HeapClass* type) const {
    return type == nullptr ? 0 : classes_.IndexOf(*type) + 1;
  }

  void WriteNames(const HeapClass& type) {
    for (const InstanceField& field : type.fields) StringId(field.name);
    for (const StaticField& field : type.statics) StringId(field.name);
    out_.WriteRecord(hprof::kLoadClass, SerialOf(&type), type.id, kHprofEmptyStack,
                     StringId(InternalName(type.name)));
  }

  void WriteStack(uint32_t serial) {
    const std::vector<HeapFrame>& frames = outline_.threads[serial - 1].frames;
    const uint64_t first_frame = frames_ + 1;
    for (const HeapFrame& frame : frames) {
      const ObjectId method = StringId(frame.method);
      const ObjectId descriptor = StringId(frame.descriptor);
      const ObjectId file = StringId(frame.source_file);
      // Readers fail on a frame without a class.
      const HeapClass* owner = classes_.Find(frame.class_id);
      if (owner == nullptr) owner = classes_.FindBootClass("java.lang.Object");
      out_.WriteRecord(hprof::kFrame, ObjectId{++frames_}, method, descriptor, file,
                       SerialOf(owner), static_cast<uint32_t>(frame.line));
    }
    out_.StartRecord(hprof::kStackTrace, 12 + frames.size() * kIdBytes);
    out_.Put(kHprofEmptyStack + serial, serial, static_cast<uint32_t>(frames.size()));
    for (uint64_t frame = first_frame; frame <= frames_; ++frame) out_.Put(ObjectId{frame});
  }

  void WriteClass(const HeapClass& type) {
    const auto statics = std::span(type.statics).first(std::min(type.statics.size(), kMaxFields));
    const auto fields = std::span(type.fields).first(std::min(type.fields.size(), kMaxFields));
    uint64_t bytes = 7 * kIdBytes + 14 + (statics.size() + fields.size()) * (kIdBytes + 1);
    for (const StaticField& field : statics) bytes += SizeOf(field.type, kIdBytes);
    uint64_t instance_bytes = 0;
    for (const HeapClass* owner = &type; owner != nullptr; owner = classes_.SuperOf(*owner)) {
      for (const InstanceField& field : owner->fields)
        instance_bytes += SizeOf(field.type, kIdBytes);
    }

    out_.StartHeapRecord(hprof::kClass, bytes);
    out_.Put(type.id, kHprofEmptyStack, type.super, type.loader);
    out_.Zeros(4 * kIdBytes);  // the signers and the protection domain are among the statics
    out_.U4(instance_bytes);
    out_.Number(0, 2);  // as are the constants, which readers would not follow here
    out_.Number(statics.size(), 2);
    for (const StaticField& field : statics) {
      out_.Put(StringId(field.name), field.type);
      out_.Number(field.value, SizeOf(field.type, kIdBytes));
    }
    out_.Number(fields.size(), 2);
    for (const InstanceField& field : fields) out_.Put(StringId(field.name), field.type);
    for (const StaticField& field : std::span(type.statics).subspan(statics.size())) {
      if (field.type == BasicType::kObject) WriteRoot({ObjectId{field.value}});
    }
  }

  void WriteThread(uint32_t serial) {
    const ObjectId object = outline_.threads[serial - 1].object;
    if (object == ObjectId::kNone) return;
    out_.WriteHeapRecord(hprof::kRootThread, object, serial, kHprofEmptyStack + serial);
  }

  void WriteRoot(const HeapRoot& root) {
    const bool has_thread =
        root.thread != 0 && outline_.threads[root.thread - 1].object != ObjectId::kNone;
    if (root.object == ObjectId::kNone || (root.kind == RootKind::kThread && has_thread)) return;
    if ((root.kind == RootKind::kStackLocal || root.kind == RootKind::kJniLocal) && has_thread) {
      const bool jni = root.kind == RootKind::kJniLocal;
      out_.WriteHeapRecord(jni ? hprof::kRootJniLocal : hprof::kRootJavaFrame, root.object,
                           uint32_t{root.thread}, uint32_t{root.frame - 1});
    } else if (root.kind == RootKind::kJniGlobal) {
      out_.WriteHeapRecord(hprof::kRootJniGlobal, root.object, ObjectId::kNone);
    } else {
      hprof::HeapTag tag = hprof::kRootUnknown;
      if (root.kind == RootKind::kMonitor) tag = hprof::kRootMonitor;
      if (root.kind == RootKind::kSystemClass && classes_.Find(root.object) != nullptr) {
        tag = hprof::kRootStickyClass;
      }
      out_.WriteHeapRecord(tag, root.object);
    }
  }

  const HeapOutline& outline_;
  const ClassTable& classes_;
  HprofOutput& out_;
  absl::flat_hash_map<std::string, ObjectId> strings_;
  uint64_t frames_ = 0;
};

}  // namespace

void WriteHprofOutline(const Dump& dump, HprofOutput& out) { OutlineWriter(dump, out).Write(); }

}  // namespace startrail
