#include "agent/heap/survey.h"

#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "agent/core/added_fields.h"
#include "agent/core/agent_thread.h"
#include "agent/core/engine_needs.h"
#include "agent/hotspot/vm/boot_class.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// The JVM adds a suffix to such a class's name: a dot and an address, or on JDK 11 a slash and a
// number.
bool IsHidden(std::string_view signature) {
  const size_t last = signature.find_last_of("./");
  return last != std::string_view::npos && absl::ascii_isdigit(signature[last + 1]);
}

struct LiveClassSearch {
  const Survey& survey;
  absl::flat_hash_set<ObjectId> live;
};

jint JNICALL NoteLiveClass(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info,
                           jlong /*class_tag*/, jlong /*referrer_class_tag*/, jlong /*size*/,
                           jlong* tag,  // NOLINT(readability-non-const-parameter)
                           jlong* /*referrer_tag*/, jint /*length*/, void* data) {
  auto& search = *static_cast<LiveClassSearch*>(data);
  if (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL &&
      search.survey.IsAgents(ObjectIds::OfTag(info->jni_local.thread_tag))) {
    return 0;
  }
  // Room was reserved for the surveyed classes, so this cannot throw.
  const ObjectId id = ObjectIds::OfTag(*tag);
  if (search.survey.classes().contains(id)) search.live.insert(id);
  return JVMTI_VISIT_OBJECTS;
}

}  // namespace

Survey::Survey(Jni jni, ObjectIds& ids) : jni_(jni), ids_(ids), jvmti_(ids.jvmti()) {
  const LocalFrame frame(jni, kManyLocals);
  const std::vector<jclass> loaded = OrEmpty(jvmti_.LoadedClasses());
  jclass class_class = kClassClass.Get(jni);
  class_class_ = ids.Of(class_class);
  bool has_custom_loader = false;
  for (jclass type : loaded) has_custom_loader |= !AddClass(type);

  {
    const LocalFrame thread_frame(jni, kManyLocals);
    for (jthread thread : OrEmpty(jvmti_.AllThreads())) AddThread(thread);
  }

  // Following the fields of a class that is dead but not yet unloaded would bring its loader back
  // into the dump. Telling which are dead takes a walk of its own.
  absl::flat_hash_set<ObjectId> live;
  if (has_custom_loader) live = FindLiveClasses(class_class);
  const std::vector<DeclaredField> fields = DeclaredFields(jvmti_, class_class);
  for (jclass type : loaded) {
    const auto found = classes_.find(ids.Of(type));
    if (found != classes_.end() && (found->second.permanent || live.contains(found->first))) {
      AddOwnFields(type, fields, found->second);
    }
  }
}

Survey::~Survey() {
  for (const auto& [id, global] : pinned_) jni_.DeleteGlobal(global);
}

// Returns whether its loader is one of the JDK's own three, which never die.
bool Survey::AddClass(jclass type) {
  const LocalFrame frame(jni_);
  const ObjectId id = ids_.Of(type);
  const std::string signature = OrEmpty(jvmti_.ClassSignature(type));
  if (signature == kProbesClassSignature) {
    agents_.insert(id);
    return true;
  }
  if (signature.size() == 2) primitive_arrays_.insert(id);
  if (const uint64_t added = startrail::AddedBytes(jni_, type); added != 0)
    added_bytes_[id] = added;
  jobject loader = jvmti_.ClassLoader(type).value_or(nullptr);
  const bool built_in = loader == nullptr || OrEmpty(jvmti_.ClassSignature(jni_.ClassOf(loader)))
                                                 .starts_with("Ljdk/internal/loader/ClassLoaders$");
  classes_[id] = {JavaNameOfDescriptor(signature), built_in && !IsHidden(signature)};
  return built_in;
}

void Survey::AddThread(jthread thread) {
  const LocalFrame frame(jni_);
  const std::optional<GroupInfo> info = jvmti_.DescribeThread(thread);
  if (!info) return;
  if (IsAgentThreadName(info->name)) {
    agents_.insert(ids_.Of(thread));
    return;
  }
  SurveyedThread surveyed{ids_.Of(thread), ToUtf8(info->name), OrEmpty(jvmti_.Stack(thread))};
  for (uint32_t at = 0; at < surveyed.frames.size(); ++at) {
    jclass owner = jvmti_.DeclaringClass(surveyed.frames[at].method);
    const auto found = classes_.find(ids_.Of(owner));
    if (found != classes_.end() && !found->second.permanent) {
      surveyed.depth_of_class.try_emplace(Pin(owner), at);
    }
    jni_.DeleteLocal(owner);
  }
  threads_.push_back(std::move(surveyed));
}

absl::flat_hash_set<ObjectId> Survey::FindLiveClasses(jclass class_class) {
  LiveClassSearch search{*this, {}};
  search.live.reserve(classes_.size());
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback = NoteLiveClass;
  // The walk of the dump itself fails for the same reasons, and is reported.
  jvmti_.FollowReferences(class_class, nullptr, callbacks, &search).IgnoreError();
  return std::move(search.live);
}

void Survey::AddOwnFields(jclass type, const std::vector<DeclaredField>& fields,
                          SurveyedClass& surveyed) {
  for (const DeclaredField& field : fields) {
    if (field.is_static || field.is_agents || field.type != BasicType::kObject) continue;
    jobject value = jni_.ObjectField(type, field.id);
    if (value == nullptr) continue;
    const ObjectId id = Pin(value);
    jni_.DeleteLocal(value);
    if (field.name == "classLoader") {
      surveyed.loader = id;
    } else {
      surveyed.own_fields.push_back(
          {"<" + field.name + ">", field.type, static_cast<uint64_t>(id)});
    }
  }
}

ObjectId Survey::Pin(jobject object) {
  const ObjectId id = ids_.Of(object);
  jobject& global = pinned_[id];
  if (global == nullptr) global = jni_.NewGlobal(object);
  return id;
}

}  // namespace startrail
