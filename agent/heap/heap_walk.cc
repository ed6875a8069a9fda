// HotSpot reports all of one object before the next, starting with the reference to its class. It
// tells an object's size and length only with the references that lead to it.
#include "agent/heap/heap_walk.h"

#include <bit>
#include <exception>
#include <utility>

#include "agent/hotspot/gc/walk_addresses.h"

namespace startrail {
namespace {

static_assert(std::endian::native == std::endian::little,
              "values are copied as they are in memory");

size_t WidthOf(jvmtiPrimitiveType type) {
  if (type == JVMTI_PRIMITIVE_TYPE_LONG || type == JVMTI_PRIMITIVE_TYPE_DOUBLE) return 8;
  if (type == JVMTI_PRIMITIVE_TYPE_INT || type == JVMTI_PRIMITIVE_TYPE_FLOAT) return 4;
  return type == JVMTI_PRIMITIVE_TYPE_SHORT || type == JVMTI_PRIMITIVE_TYPE_CHAR ? 2 : 1;
}

RootKind KindOfRoot(jvmtiHeapReferenceKind kind) {
  if (kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL) return RootKind::kJniGlobal;
  if (kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS) return RootKind::kSystemClass;
  if (kind == JVMTI_HEAP_REFERENCE_MONITOR) return RootKind::kMonitor;
  return kind == JVMTI_HEAP_REFERENCE_THREAD ? RootKind::kThread : RootKind::kOther;
}

class Walker {
 public:
  Walker(ObjectIds& ids, const Survey& survey, const WalkOptions& options, ObjectEncoder& out)
      : ids_(ids), survey_(survey), options_(options), out_(out), pins_(survey.pinned()) {}

  absl::StatusOr<WalkResult> Run() {
    jvmtiHeapCallbacks callbacks{};
    callbacks.heap_reference_callback = [](jvmtiHeapReferenceKind kind,
                                           const jvmtiHeapReferenceInfo* info, jlong class_tag,
                                           jlong /*referrer_class_tag*/, jlong size, jlong* tag,
                                           jlong* referrer_tag, jint length, void* self) {
      const ObjectId type = ObjectIds::OfTag(class_tag);
      const uint64_t added = static_cast<Walker*>(self)->survey_.AddedBytes(type);
      const Target target{tag, type, {size - added, length}};
      return Call<&Walker::OnReference>(self, kind, info, target, referrer_tag);
    };
    callbacks.array_primitive_value_callback =
        [](jlong /*class_tag*/, jlong /*size*/, jlong* /*tag*/, jint length,
           jvmtiPrimitiveType type, const void* elements, void* self) {
          return Call<&Walker::OnElements>(self, length, type, static_cast<const char*>(elements));
        };
    if (options_.with_values) {
      callbacks.primitive_field_callback =
          [](jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong /*class_tag*/,
             jlong* tag, jvalue value, jvmtiPrimitiveType type, void* self) {
            return Call<&Walker::OnValue>(self, kind, info->field.index, tag, value, type);
          };
    }
    if (absl::Status status = ids_.jvmti().FollowReferences(nullptr, nullptr, callbacks, this);
        !status.ok()) {
      return status;
    }
    if (out_of_memory_) return absl::ResourceExhaustedError("the agent ran out of memory");
    return std::move(result_);
  }

 private:
  struct Shape {
    uint64_t size;
    jint length;  // -1 unless it is an array
  };
  struct Target {
    jlong* tag;
    ObjectId type;  // none if the class is newer than the survey
    Shape shape;
  };

  // The member returns whether to follow a reference.
  template <auto kMember, typename... Arguments>
  static jint Call(void* self, Arguments... arguments) noexcept {
    Walker& walker = *static_cast<Walker*>(self);
    try {
      if (!walker.options_.abandoned) {
        return (walker.*kMember)(arguments...) ? JVMTI_VISIT_OBJECTS : 0;
      }
    } catch (const std::exception&) {
      walker.out_of_memory_ = true;
    }
    return JVMTI_VISIT_ABORT;
  }

  static ObjectId IdOfAddress(uint64_t address) { return ObjectId{kFirstAddressId + address / 8}; }

  ObjectId Identify(const Target& target) {
    // A class always gets a tag, as that is all that the JVM tells of an instance's class.
    if (*target.tag == 0 && (!options_.by_address || target.type == survey_.class_class())) {
      *target.tag = static_cast<jlong>(ids_.Next());
    }
    return *target.tag != 0 ? ObjectIds::OfTag(*target.tag)
                            : IdOfAddress(WalkedAddress(target.tag));
  }

  bool OnReference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info,
                   const Target& target, const jlong* referrer_tag) {
    if (referrer_tag == nullptr) return OnRoot(kind, info, target);
    const ObjectId id = Identify(target);
    if (kind == JVMTI_HEAP_REFERENCE_CLASS) {
      WalkedClass& type = result_.classes[id];
      type.size = target.shape.size;
      const ObjectId object = *referrer_tag != 0
                                  ? ObjectIds::OfTag(*referrer_tag)
                                  : IdOfAddress(ReferrerAddress(target.tag, referrer_tag));
      StartObject(object, id);
      return !std::exchange(type.has_instances, true);
    }
    if (*target.tag != 0 && survey_.IsAgents(id)) return false;
    RememberShape(id, target);
    if (kind == JVMTI_HEAP_REFERENCE_FIELD) {
      out_.OnReference(info->field.index, id);
    } else if (kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT) {
      out_.OnReference(info->array.index, id);
    } else if (kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD) {
      ClassOf(referrer_tag).statics[info->field.index] = static_cast<uint64_t>(id);
    } else {
      const jint index = kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL ? info->constant_pool.index : 0;
      ClassOf(referrer_tag).references.push_back({kind, index, id});
    }
    return true;
  }

  bool OnRoot(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info,
              const Target& target) {
    const bool is_jni_local = kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL;
    if (is_jni_local && survey_.IsAgents(ObjectIds::OfTag(info->jni_local.thread_tag)))
      return false;
    const ObjectId id = Identify(target);
    if (survey_.IsAgents(id)) return false;
    RememberShape(id, target);
    if (is_jni_local) {
      const jvmtiHeapReferenceInfoJniLocal& local = info->jni_local;
      AddLocal(local.thread_id, local.thread_tag, {local.method, -1},
               {id, RootKind::kJniLocal, local.method == nullptr ? -1 : local.depth});
    } else if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL) {
      const jvmtiHeapReferenceInfoStackLocal& local = info->stack_local;
      AddLocal(local.thread_id, local.thread_tag, {local.method, local.location},
               {id, RootKind::kStackLocal, local.depth});
    } else if (kind != JVMTI_HEAP_REFERENCE_JNI_GLOBAL || pins_.erase(id) == 0) {
      result_.roots.push_back({id, KindOfRoot(kind)});
    }
    return true;
  }

  void AddLocal(jlong thread_id, jlong thread_tag, jvmtiFrameInfo frame,
                WalkedThread::Local local) {
    WalkedThread& thread = result_.threads[thread_id];
    thread.object = ObjectIds::OfTag(thread_tag);
    thread.locals.push_back(local);
    if (local.depth >= 0) thread.frames[local.depth] = frame;
    // The stack of a virtual thread that is not running comes just before the thread itself.
    if (thread_tag == 0 && result_.objects > 0) thread_without_object_ = &thread;
  }

  // Most objects have the size of all others of their class and length, and need no entry.
  void RememberShape(ObjectId id, const Target& target) {
    const Shape& shape = target.shape;
    if (target.type == survey_.class_class()) {
      result_.classes[id].size = shape.size;
    } else if (target.type == ObjectId::kNone ||
               (shape.length >= 0 && !survey_.IsPrimitiveArray(target.type)) ||
               sizes_.try_emplace({target.type, shape.length}, shape.size).first->second !=
                   shape.size) {
      shapes_[id] = shape;
    }
  }

  void StartObject(ObjectId id, ObjectId type) {
    if (thread_without_object_ != nullptr)
      std::exchange(thread_without_object_, nullptr)->object = id;
    object_ = {id, type};
    if (const auto own = shapes_.find(id); own != shapes_.end()) {
      Announce(own->second);
      shapes_.erase(own);
    } else if (!survey_.IsPrimitiveArray(type)) {
      Announce({sizes_[{type, -1}], -1});
    }
  }

  void Announce(const Shape& shape) {
    object_.size = shape.size;
    object_.length = shape.length < 0 ? 0 : shape.length;
    out_.OnObject(object_);
    ++result_.objects;
    result_.bytes += shape.size;
  }

  bool OnElements(jint length, jvmtiPrimitiveType type, const char* elements) {
    if (object_.size == 0) Announce({sizes_[{object_.class_id, length}], length});
    if (options_.with_values) out_.OnElements({elements, length * WidthOf(type)});
    return true;
  }

  bool OnValue(jvmtiHeapReferenceKind kind, jint slot, const jlong* tag, jvalue value,
               jvmtiPrimitiveType type) {
    const uint64_t bits = std::bit_cast<uint64_t>(value) & ~uint64_t{0} >> (64 - 8 * WidthOf(type));
    if (bits == 0) return true;
    if (kind == JVMTI_HEAP_REFERENCE_FIELD) {
      out_.OnValue(slot, bits);
    } else {
      ClassOf(tag).statics[slot] = bits;
    }
    return true;
  }

  WalkedClass& ClassOf(const jlong* tag) { return result_.classes[ObjectIds::OfTag(*tag)]; }

  ObjectIds& ids_;
  const Survey& survey_;
  const WalkOptions& options_;
  ObjectEncoder& out_;
  WalkResult result_;
  absl::flat_hash_map<ObjectId, jobject> pins_;  // those not yet met among the roots
  absl::flat_hash_map<std::pair<ObjectId, jint>, uint64_t> sizes_;  // by class and length
  absl::flat_hash_map<ObjectId, Shape> shapes_;                     // of objects not yet visited
  HeapObject object_;
  WalkedThread* thread_without_object_ = nullptr;
  bool out_of_memory_ = false;
};

}  // namespace

absl::StatusOr<WalkResult> WalkHeap(ObjectIds& ids, const Survey& survey,
                                    const WalkOptions& options, ObjectEncoder& out) {
  return Walker(ids, survey, options, out).Run();
}

}  // namespace startrail
