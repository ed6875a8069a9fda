#include "agent/core/classes.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "agent/core/jdk_classes.h"
#include "base/checksum.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// The hidden classes that this thread is defining, with their signatures up to the JVM's suffix.
thread_local std::vector<std::pair<std::string, ClassId>> hidden_in_progress;

size_t SignatureHash(std::string_view name, std::string_view descriptor) {
  return absl::Hash<std::pair<uint64_t, uint64_t>>()({ChecksumOf(name), ChecksumOf(descriptor)});
}

std::string SignatureOf(std::string_view internal_name) {
  return absl::StrCat("L", std::string(internal_name), ";");
}

// The JVM ends a hidden class's name with a number: after a dot, or on JDK 11 after a slash.
std::optional<std::string> WithoutAddress(std::string_view signature) {
  const size_t separator = signature.find_last_of("./");
  if (separator == std::string_view::npos) return std::nullopt;
  const std::string_view suffix = signature.substr(separator + 1);
  if (!suffix.starts_with("0x") && suffix.find_first_not_of("0123456789;") != suffix.npos) {
    return std::nullopt;
  }
  return absl::StrCat(std::string(signature.substr(0, separator)), ";");
}

// On JDK 11 a class without a package moves into that of its host.
bool SameHiddenClass(std::string_view defined, std::string_view declared) {
  return defined == declared || defined.ends_with("/" + std::string(declared.substr(1)));
}

// A part read alone may have no wide gap between its tables, so a few stay for good.
bool BridgesGap(Token first_token, uint32_t tokens) {
  constexpr Token kStride = kMaxTokenGap / 2;
  return first_token / kStride != (first_token + tokens) / kStride;
}

ClassSummary Summarize(const ClassFile& file, MethodId first_method) {
  ClassSummary summary;
  summary.source_name = ToUtf8(file.SourceFile());
  summary.interfaces = file.interfaces.size();
  summary.first_method = first_method;
  summary.methods = file.methods.size();
  for (const Member& field : file.fields) {
    const bool is_static = (field.access_flags & kAccStatic) != 0;
    ++(is_static ? summary.static_fields : summary.instance_fields);
    std::string& list = is_static ? summary.statics : summary.instances;
    absl::StrAppend(&list, list.empty() ? "" : " ", ToUtf8(file.NameOf(field)), ":",
                    ToUtf8(file.DescriptorOf(field)));
  }
  return summary;
}

}  // namespace

jlong Classes::LoaderTag(jobject loader) {
  if (loader == nullptr) return 0;
  if (const jlong tag = jvmti_.Tag(loader).value_or(0); tag != 0) return tag;
  const std::lock_guard lock(loader_mutex_);
  if (const jlong tag = jvmti_.Tag(loader).value_or(0); tag != 0) return tag;
  // Negative, to keep clear of the classes' tags.
  return jvmti_.SetTag(loader, -++last_loader_) ? -last_loader_ : 0;
}

ClassId Classes::Intern(Jni jni, jobject loader, std::string signature, bool hidden,
                        bool always_new) {
  Key key(LoaderTag(loader), std::move(signature));
  const bool library = hidden || IsJdkClass(jvmti_, jni, loader, key.second);
  const std::lock_guard lock(mutex_);
  if (const auto known = by_key_.find(key); known != by_key_.end() && !always_new) {
    return known->second;
  }
  const auto id = static_cast<ClassId>(++last_class_);
  auto entry = std::make_unique<ClassEntry>();
  entry->name = JavaNameOfDescriptor(key.second);
  entry->hidden = hidden;
  recorder_.Emit(RecordId::kClass, {id, entry->name, -key.first, library, hidden});
  if (!always_new) by_key_.emplace(entry->key = std::move(key), id);
  classes_.emplace(id, std::move(entry));
  return id;
}

ClassId Classes::DeclareName(Jni jni, jobject loader, std::string_view internal_name) {
  return Intern(jni, loader, SignatureOf(internal_name), /*hidden=*/false, /*always_new=*/false);
}

Classes::Declaration Classes::Declare(Jni jni, jobject loader, const ClassFile& file,
                                      std::string_view bytes, bool hidden) {
  const ClassId id = Intern(jni, loader, SignatureOf(file.name()), hidden, /*always_new=*/hidden);
  if (hidden) hidden_in_progress.emplace_back(SignatureOf(file.name()), id);
  const size_t bytes_hash = ChecksumOf(bytes);

  const std::lock_guard lock(mutex_);
  ClassEntry& entry = *classes_.at(id);
  // A redefinition points the JNI ids at the new methods.
  for (jmethodID method : std::exchange(entry.cached_methods, {})) by_jni_id_.erase(method);
  entry.running_methods.clear();
  const auto same = std::ranges::find(entry.versions, bytes_hash, &Version::bytes_hash);
  if (same != entry.versions.end()) {
    std::rotate(same, same + 1, entry.versions.end());
    return {id, entry.versions.back().first_method, entry.versions.back().number};
  }
  const Declaration declaration{id, static_cast<MethodId>(last_method_ + 1),
                                static_cast<uint32_t>(entry.versions.size())};
  last_method_ += file.methods.size();
  entry.versions.push_back(
      {bytes_hash, declaration.first_method, file.methods.size(), declaration.version});
  if (!entry.announced) entry.summary = Summarize(file, declaration.first_method);
  for (size_t i = 0; i < file.methods.size(); ++i) {
    const Member& method = file.methods[i];
    const std::string_view name = file.NameOf(method);
    const std::string_view descriptor = file.DescriptorOf(method);
    methods_[declaration.Method(i)].signature_hash = SignatureHash(name, descriptor);
    recorder_.Emit(RecordId::kMethod, {declaration.Method(i), id, ToUtf8(name), ToUtf8(descriptor),
                                       method.access_flags});
  }
  recorder_.Emit(RecordId::kClassFile,
                 {id, file.methods.empty() ? MethodId::kNone : declaration.first_method, bytes});
  return declaration;
}

void Classes::EndHidden(Jni jni, jclass defined_or_null) {
  if (defined_or_null != nullptr) IdOf(jni, defined_or_null);
  hidden_in_progress.pop_back();
}

Token Classes::ReserveTokens(MethodId method, uint32_t count) {
  const std::lock_guard lock(mutex_);
  MethodEntry& entry = methods_[method];
  if (count > entry.tokens) {
    const Token first = recorder_.TakeTokens(count);
    if (first == 0) return 0;
    entry.first_token = first;
    entry.tokens = count;
  }
  return entry.first_token;
}

std::shared_ptr<const LoadedCode> Classes::SetCode(MethodId method, LoadedCode code) {
  auto shared = std::make_shared<const LoadedCode>(std::move(code));
  const std::lock_guard lock(mutex_);
  if (shared->first_token != 0) by_first_token_[shared->first_token] = method;
  return methods_[method].code = std::move(shared);
}

void Classes::ForEachCode(absl::FunctionRef<void(const LoadedCode&)> visit) {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, method] : methods_) {
    if (method.code != nullptr) visit(*method.code);
  }
}

std::pair<MethodId, std::shared_ptr<const LoadedCode>> Classes::CodeWithToken(Token token) {
  const std::lock_guard lock(mutex_);
  const auto after = by_first_token_.upper_bound(token);
  const auto found =
      after == by_first_token_.begin() ? methods_.end() : methods_.find(std::prev(after)->second);
  if (found == methods_.end() || found->second.code == nullptr || !found->second.code->Has(token))
    return {};
  return {found->first, found->second.code};
}

ClassId Classes::IdOf(Jni jni, jclass type) {
  const std::optional<jlong> tag = jvmti_.Tag(type);
  if (tag != 0) return static_cast<ClassId>(tag.value_or(0));
  const LocalFrame frame(jni);
  std::string signature = OrEmpty(jvmti_.ClassSignature(type));
  const std::optional<jobject> loader = jvmti_.ClassLoader(type);
  if (signature.empty() || !loader) return ClassId::kNone;
  const std::optional<std::string> hidden = WithoutAddress(signature);
  ClassId id = ClassId::kNone;
  if (hidden && !hidden_in_progress.empty() &&
      SameHiddenClass(*hidden, hidden_in_progress.back().first)) {
    id = std::exchange(hidden_in_progress.back().second, ClassId::kNone);
  }
  if (id == ClassId::kNone) {
    id = Intern(jni, *loader, std::move(signature), hidden.has_value(), /*always_new=*/false);
  }
  if (before_tag) before_tag(jni, type);
  return jvmti_.SetTag(type, static_cast<jlong>(id)) ? id : ClassId::kNone;
}

ClassId Classes::IdOfInstance(Jni jni, jobject object) {
  if (object == nullptr) return ClassId::kNone;
  const LocalFrame frame(jni);
  return IdOf(jni, jni.ClassOf(object));
}

bool Classes::IsArray(ClassId id) {
  const std::lock_guard lock(mutex_);
  const auto found = classes_.find(id);
  return found != classes_.end() && found->second->key.second.starts_with('[');
}

MethodId Classes::FindMethod(const ClassEntry& entry, size_t signature_hash,
                             int64_t loaded_length) {
  MethodId by_name_alone = MethodId::kNone;
  for (size_t newest = entry.versions.size(); newest-- > 0;) {
    const Version& version = entry.versions[newest];
    for (size_t i = 0; i < version.methods; ++i) {
      const MethodId id = Declaration{ClassId::kNone, version.first_method}.Method(i);
      const MethodEntry& method = methods_[id];
      if (method.signature_hash != signature_hash) continue;
      if (method.code == nullptr || method.code->loaded_length == loaded_length) return id;
      if (by_name_alone == MethodId::kNone) by_name_alone = id;
    }
  }
  if (by_name_alone != MethodId::kNone) {
    // Another agent changed the code after us, so its offsets no longer tell where a frame is.
    methods_[by_name_alone].code = nullptr;
    return by_name_alone;
  }
  for (const MethodId id : entry.undeclared_methods) {
    if (methods_[id].signature_hash == signature_hash) return id;
  }
  return MethodId::kNone;
}

MethodId Classes::FindOrAddMethod(ClassId class_id, ClassEntry& entry, const RunningMethod& method,
                                  int64_t loaded_length) {
  const size_t signature_hash = SignatureHash(method.name, method.descriptor);
  MethodId id = FindMethod(entry, signature_hash, loaded_length);
  if (id != MethodId::kNone) return id;
  id = entry.undeclared_methods.emplace_back(static_cast<MethodId>(++last_method_));
  methods_[id].signature_hash = signature_hash;
  recorder_.Emit(RecordId::kMethod, {id, class_id, ToUtf8(method.name), ToUtf8(method.descriptor),
                                     method.access_flags});
  return id;
}

KnownMethod Classes::MethodOf(Jni jni, jmethodID method) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = by_jni_id_.find(method); known != by_jni_id_.end()) {
      return {known->second, methods_[known->second].code};
    }
  }
  const LocalFrame frame(jni);
  const ClassId class_id = IdOf(jni, jvmti_.DeclaringClass(method));
  const std::optional<MemberInfo> info = jvmti_.DescribeMethod(method);
  if (!info) return {};
  const jlocation length = jvmti_.CodeLength(method).value_or(0);

  const std::lock_guard lock(mutex_);
  const auto entry = classes_.find(class_id);
  if (entry == classes_.end()) return {};
  const MethodId id = FindOrAddMethod(
      class_id, *entry->second, {info->name, info->descriptor, info->access_flags, {}}, length);
  if (by_jni_id_.emplace(method, id).second) entry->second->cached_methods.push_back(method);
  return {id, methods_[id].code};
}

KnownMethod Classes::MethodOf(Jni jni, const OwnFrame& frame) {
  const ClassId class_id = IdOf(jni, frame.type);
  const int64_t length = std::ssize(frame.method.code);
  const size_t signature_hash = SignatureHash(frame.method.name, frame.method.descriptor);
  const std::lock_guard lock(mutex_);
  const auto entry = classes_.find(class_id);
  if (entry == classes_.end()) return {};
  MethodId& id = entry->second->running_methods[std::pair(signature_hash, length)];
  if (id == MethodId::kNone) id = FindOrAddMethod(class_id, *entry->second, frame.method, length);
  return {id, methods_[id].code};
}

bool Classes::HasSignature(MethodId id, std::string_view name, std::string_view descriptor) {
  const std::lock_guard lock(mutex_);
  const auto method = methods_.find(id);
  return method != methods_.end() &&
         method->second.signature_hash == SignatureHash(name, descriptor);
}

std::optional<uint64_t> Classes::MethodsInClassFile(ClassId id) {
  const std::lock_guard lock(mutex_);
  const auto entry = classes_.find(id);
  if (entry == classes_.end() || entry->second->versions.size() != 1) return std::nullopt;
  return entry->second->versions.back().methods;
}

bool Classes::ClassFileDeclares(ClassId id, std::string_view name, std::string_view descriptor) {
  const size_t signature_hash = SignatureHash(name, descriptor);
  const std::lock_guard lock(mutex_);
  const auto entry = classes_.find(id);
  if (entry == classes_.end() || entry->second->versions.empty()) return false;
  const Version& version = entry->second->versions.back();
  for (size_t i = 0; i < version.methods; ++i) {
    const MethodId method = Declaration{id, version.first_method}.Method(i);
    if (methods_[method].signature_hash == signature_hash) return true;
  }
  return false;
}

std::optional<LoadedClass> Classes::TakeNewlyLoaded(Jni jni, jclass type) {
  const std::optional<jint> status = jvmti_.ClassStatus(type);
  if (!status || (*status & (JVMTI_CLASS_STATUS_ARRAY | JVMTI_CLASS_STATUS_PRIMITIVE)) != 0)
    return std::nullopt;
  const ClassId id = IdOf(jni, type);
  const std::lock_guard lock(mutex_);
  const auto found = classes_.find(id);
  if (found == classes_.end() || std::exchange(found->second->announced, true)) return std::nullopt;
  ClassEntry& entry = *found->second;
  return LoadedClass{id, entry.name, std::exchange(entry.summary, {}), entry.hidden,
                     !entry.versions.empty()};
}

ClassId Classes::Unloaded(jlong tag) {
  const std::lock_guard lock(mutex_);
  const auto node = classes_.extract(static_cast<ClassId>(tag));
  if (node.empty()) return ClassId::kNone;
  const ClassEntry& entry = *node.mapped();
  by_key_.erase(entry.key);
  for (jmethodID method : entry.cached_methods) by_jni_id_.erase(method);
  for (const MethodId method : entry.undeclared_methods) methods_.erase(method);
  Retired retired{RecordId::kClass, static_cast<uint64_t>(node.key())};
  bool bridges = false;
  for (const Version& version : entry.versions) {
    for (size_t i = 0; i < version.methods; ++i) {
      const auto method = methods_.extract(Declaration{node.key(), version.first_method}.Method(i));
      if (method.empty()) continue;
      by_first_token_.erase(method.mapped().first_token);
      retired.methods.push_back(
          {method.key(), method.mapped().first_token, method.mapped().tokens});
      bridges |= BridgesGap(method.mapped().first_token, method.mapped().tokens);
    }
  }
  if (on_unload) on_unload(retired);
  if (!bridges) recorder_.Retire(std::move(retired));
  return entry.announced ? node.key() : ClassId::kNone;
}

}  // namespace startrail
