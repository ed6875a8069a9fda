// Describes the classes that a walk has reached, with names for the slots that it reported.
#include <array>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "agent/heap/declared_fields.h"
#include "agent/heap/outline.h"
#include "agent/hotspot/vm/boot_class.h"
#include "agent/jvm/jvmti.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// JVMTI numbers the fields of all of a class's interfaces first, and then those of its superclasses
// and its own, static or not.
struct Numbering {
  ObjectId super = ObjectId::kNone;
  std::vector<DeclaredField> fields;
  uint32_t inherited_fields = 0;
  absl::flat_hash_map<ObjectId, uint32_t> interface_fields;  // direct or not
};

class ClassOutliner {
 public:
  ClassOutliner(Jni jni, ObjectIds& ids, const Survey& survey, const WalkResult& walk)
      : jni_(jni), ids_(ids), jvmti_(ids.jvmti()), survey_(survey), walk_(walk) {}

  std::vector<HeapObject> Outline(HeapOutline& outline) {
    const LocalFrame frame(jni_, kManyLocals);
    const std::vector<jclass> loaded = OrEmpty(jvmti_.LoadedClasses());
    for (jclass type : loaded) {
      const auto walked = walk_.classes.find(ids_.Of(type));
      if (walked != walk_.classes.end() && walked->second.has_instances) Link(type);
    }
    for (const HeapRoot& root : walk_.roots) {
      if (root.kind == RootKind::kSystemClass) system_classes_.insert(root.object);
    }

    absl::flat_hash_set<ObjectId> described;
    for (jclass type : loaded) {
      const ObjectId id = ids_.Of(type);
      const auto surveyed = survey_.classes().find(id);
      const bool reached = walk_.classes.contains(id);
      if (!reached && (surveyed == survey_.classes().end() || !surveyed->second.permanent))
        continue;
      if (!described.insert(id).second) continue;
      outline.classes.push_back(Describe(type, id));
      if (!reached) outline.roots.push_back({id, RootKind::kSystemClass});
    }

    // The class-data archive holds a thousand Class objects for classes that were never loaded.
    // Like the JVM's own dumps, ours leave those out, and keep int.class and its kind.
    absl::flat_hash_set<ObjectId> in_statics;
    for (const HeapClass& type : outline.classes) {
      for (const StaticField& field : type.statics) {
        if (field.type == BasicType::kObject) in_statics.insert(ObjectId{field.value});
      }
    }
    std::vector<HeapObject> plain;
    for (const auto& [id, walked] : walk_.classes) {
      if (described.contains(id)) continue;
      if (!walked.has_instances && walked.references.empty()) {
        if (in_statics.contains(id)) plain.push_back({id, survey_.class_class(), walked.size});
        continue;
      }
      // It has been unloaded since the walk.
      HeapClass& type = outline.classes.emplace_back(HeapClass{id, "<unknown class>"});
      type.size = walked.size;
      AddReferences(walked, type);
    }
    return plain;
  }

 private:
  // Objects from the class-data archive can be of classes that were never linked, whose fields
  // JVMTI will not list. Asking for the public fields links a class, and neither loads nor runs
  // much.
  void Link(jclass type) {
    constexpr jint kHasFields = JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY;
    if ((jvmti_.ClassStatus(type).value_or(kHasFields) & kHasFields) != 0 || !can_link_) return;
    const LocalFrame frame(jni_);
    jmethodID list =
        jni_.MethodId(kClassClass.Get(jni_), "getDeclaredFields0", "(Z)[Ljava/lang/reflect/Field;");
    // On a full heap each further try would cost several collections.
    can_link_ = jni_.CallForObject(type, list, std::array{jvalue{.z = JNI_TRUE}}) != nullptr;
  }

  const Numbering& NumberingOf(
      jclass type) {  // NOLINT(misc-no-recursion): as deep as the hierarchy
    const auto [entry, is_new] = numberings_.try_emplace(ids_.Of(type));
    Numbering& numbering = entry->second;
    if (!is_new) return numbering;
    const LocalFrame frame(jni_, kManyLocals);
    numbering.fields = DeclaredFields(jvmti_, type);
    if (jclass super = jni_.Superclass(type)) {
      const Numbering& above = NumberingOf(super);
      numbering.super = ids_.Of(super);
      numbering.inherited_fields = above.inherited_fields + above.fields.size();
      numbering.interface_fields = above.interface_fields;
    }
    for (jclass interface : OrEmpty(jvmti_.Interfaces(type))) {
      const Numbering& above = NumberingOf(interface);
      numbering.interface_fields.insert(above.interface_fields.begin(),
                                        above.interface_fields.end());
      numbering.interface_fields[ids_.Of(interface)] = above.fields.size();
    }
    return numbering;
  }

  HeapClass Describe(jclass handle, ObjectId id) {
    static const auto* const not_reached = new WalkedClass();
    const auto found = walk_.classes.find(id);
    const WalkedClass& walked = found == walk_.classes.end() ? *not_reached : found->second;
    const Numbering& numbering = NumberingOf(handle);
    HeapClass type{id, JavaNameOfDescriptor(OrEmpty(jvmti_.ClassSignature(handle))),
                   numbering.super};
    // Interfaces have no superclass in JNI, but do in the JVM's own dumps.
    if (type.super == ObjectId::kNone && type.name != "java.lang.Object") {
      type.super = NumberingOf(jni_.ClassOf(handle)).super;
    }
    if (const std::optional<jlong> size = jvmti_.ObjectSize(handle))
      type.size = *size - survey_.AddedBytes(survey_.class_class());
    for (const auto& [interface, count] : numbering.interface_fields) type.first_slot += count;

    uint32_t next_position = numbering.inherited_fields;
    for (const DeclaredField& field : numbering.fields) {
      const uint32_t position = next_position++;
      if (field.is_agents) continue;
      if (field.is_static) {
        const auto value = walked.statics.find(type.first_slot + position);
        type.statics.push_back(
            {field.name, field.type, value == walked.statics.end() ? 0 : value->second});
      } else {
        type.fields.push_back({field.name, field.type, position});
      }
    }
    if (const auto surveyed = survey_.classes().find(id); surveyed != survey_.classes().end()) {
      const std::vector<StaticField>& own = surveyed->second.own_fields;
      type.statics.insert(type.statics.end(), own.begin(), own.end());
      type.loader = surveyed->second.loader;
    }
    AddReferences(walked, type);
    return type;
  }

  void AddReferences(const WalkedClass& walked, HeapClass& type) const {
    // Leaves out what keeps nothing alive, which is most of a constant pool.
    absl::flat_hash_set<uint64_t> listed = {static_cast<uint64_t>(type.id),
                                            static_cast<uint64_t>(type.super)};
    for (const StaticField& field : type.statics) {
      if (field.type == BasicType::kObject) listed.insert(field.value);
    }
    for (const auto& [kind, index, target] : walked.references) {
      const auto value = static_cast<uint64_t>(target);
      if (kind == JVMTI_HEAP_REFERENCE_CLASS_LOADER) {
        type.loader = target;
      } else if (!system_classes_.contains(target) && listed.insert(value).second) {
        type.statics.push_back({NameOf(kind, index), BasicType::kObject, value});
      }
    }
  }

  static std::string NameOf(jvmtiHeapReferenceKind kind, jint index) {
    if (kind == JVMTI_HEAP_REFERENCE_SUPERCLASS) return "<super>";
    if (kind == JVMTI_HEAP_REFERENCE_INTERFACE) return "<interface>";
    if (kind == JVMTI_HEAP_REFERENCE_SIGNERS) return "<signers>";
    if (kind == JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN) return "<protectionDomain>";
    return "<constant " + std::to_string(index) + ">";
  }

  Jni jni_;
  ObjectIds& ids_;
  Jvmti jvmti_;
  const Survey& survey_;
  const WalkResult& walk_;
  absl::flat_hash_set<ObjectId> system_classes_;
  absl::node_hash_map<ObjectId, Numbering> numberings_;
  bool can_link_ = true;
};

}  // namespace

std::vector<HeapObject> OutlineClasses(Jni jni, ObjectIds& ids, const Survey& survey,
                                       const WalkResult& walk, HeapOutline& outline) {
  return ClassOutliner(jni, ids, survey, walk).Outline(outline);
}

}  // namespace startrail
