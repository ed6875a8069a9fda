#include "agent/heap/survey.h"

#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "agent/core/agent_thread.h"
#include "agent/core/engine_needs.h"
#include "agent/core/jvm_handles.h"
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

Survey::Survey(JNIEnv* jni, ObjectIds& ids) : jni_(jni), ids_(ids), jvmti_(ids.jvmti()) {
  const LocalFrame frame(jni, kManyLocals);
  JvmtiMemory<jclass> loaded(jvmti_);
  jvmti_->GetLoadedClasses(loaded.count_out(), loaded.out());
  if (loaded.items().empty()) return;
  jclass class_class = jni->GetObjectClass(loaded.items().front());
  class_class_ = ids.Of(class_class);
  bool has_custom_loader = false;
  for (jclass type : loaded.items()) has_custom_loader |= !AddClass(type);

  {
    const LocalFrame thread_frame(jni, kManyLocals);
    JvmtiMemory<jthread> threads(jvmti_);
    jvmti_->GetAllThreads(threads.count_out(), threads.out());
    for (jthread thread : threads.items()) AddThread(thread);
  }

  // Following the fields of a class that is dead but not yet unloaded would bring its loader back
  // into the dump. Telling which are dead takes a walk of its own.
  absl::flat_hash_set<ObjectId> live;
  if (has_custom_loader) live = FindLiveClasses(class_class);
  const std::vector<DeclaredField> fields = DeclaredFields(jvmti_, class_class);
  for (jclass type : loaded.items()) {
    const auto found = classes_.find(ids.Of(type));
    if (found != classes_.end() && (found->second.permanent || live.contains(found->first))) {
      AddOwnFields(type, fields, found->second);
    }
  }
}

Survey::~Survey() {
  for (const auto& [id, global] : pinned_) jni_->DeleteGlobalRef(global);
}

// Returns whether its loader is one of the JDK's own three, which never die.
bool Survey::AddClass(jclass type) {
  const LocalFrame frame(jni_);
  const ObjectId id = ids_.Of(type);
  const std::string signature = ClassSignature(jvmti_, type);
  if (signature == kProbesClassSignature) {
    agents_.insert(id);
    return true;
  }
  if (signature.size() == 2) primitive_arrays_.insert(id);
  jobject loader = nullptr;
  jvmti_->GetClassLoader(type, &loader);
  const bool built_in = loader == nullptr || ClassSignature(jvmti_, jni_->GetObjectClass(loader))
                                                 .starts_with("Ljdk/internal/loader/ClassLoaders$");
  classes_[id] = {JavaNameOfDescriptor(signature), built_in && !IsHidden(signature)};
  return built_in;
}

void Survey::AddThread(jthread thread) {
  const LocalFrame frame(jni_);
  jvmtiThreadInfo info{};
  if (jvmti_->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return;
  JvmtiMemory<char> name(jvmti_);
  *name.out() = info.name;
  if (IsAgentThreadName(name.text())) {
    agents_.insert(ids_.Of(thread));
    return;
  }
  SurveyedThread surveyed{ids_.Of(thread), ToUtf8(name.text())};
  constexpr jint kRoomToGrow = 64;
  jint depth = 0;
  jvmti_->GetFrameCount(thread, &depth);
  surveyed.frames.resize(depth + kRoomToGrow);
  if (jvmti_->GetStackTrace(thread, 0, depth + kRoomToGrow, surveyed.frames.data(), &depth) !=
      JVMTI_ERROR_NONE) {
    depth = 0;
  }
  surveyed.frames.resize(depth);
  for (uint32_t at = 0; at < surveyed.frames.size(); ++at) {
    jclass owner = nullptr;
    jvmti_->GetMethodDeclaringClass(surveyed.frames[at].method, &owner);
    const auto found = classes_.find(ids_.Of(owner));
    if (found != classes_.end() && !found->second.permanent) {
      surveyed.depth_of_class.try_emplace(Pin(owner), at);
    }
    jni_->DeleteLocalRef(owner);
  }
  threads_.push_back(std::move(surveyed));
}

absl::flat_hash_set<ObjectId> Survey::FindLiveClasses(jclass class_class) {
  LiveClassSearch search{*this, {}};
  search.live.reserve(classes_.size());
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback = NoteLiveClass;
  jvmti_->FollowReferences(0, class_class, nullptr, &callbacks, &search);
  return std::move(search.live);
}

void Survey::AddOwnFields(jclass type, const std::vector<DeclaredField>& fields,
                          SurveyedClass& surveyed) {
  for (const DeclaredField& field : fields) {
    if (field.is_static || field.is_agents || field.type != BasicType::kObject) continue;
    jobject value = jni_->GetObjectField(type, field.id);
    if (value == nullptr) continue;
    const ObjectId id = Pin(value);
    jni_->DeleteLocalRef(value);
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
  if (global == nullptr) global = jni_->NewGlobalRef(object);
  return id;
}

}  // namespace startrail
