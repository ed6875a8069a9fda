// Gives classes and methods their ids, and writes their entities.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "agent/core/loaded_code.h"
#include "agent/hotspot/stack/own_stack.h"
#include "agent/jvm/jvmti.h"
#include "agent/output/recorder.h"
#include "classfile/class_file.h"

namespace startrail {

// What a ClassLoad event tells of a class file.
struct ClassSummary {
  std::string source_name;
  uint64_t interfaces = 0;
  MethodId first_method = MethodId::kNone;
  uint64_t methods = 0;
  uint64_t static_fields = 0;
  std::string statics;
  uint64_t instance_fields = 0;
  std::string instances;
};

struct LoadedClass {
  ClassId id;
  std::string name;
  ClassSummary summary;  // empty unless its class file was seen
  bool hidden;
  bool has_class_file;
};

struct KnownMethod {
  MethodId id = MethodId::kNone;
  std::shared_ptr<const LoadedCode> code;  // null unless an engine has described it
};

// The JVM can suspend a thread in any JVMTI call, so no lock that others need is held across one.
class Classes {
 public:
  // A class file that the JVM is about to define. Its methods have consecutive ids.
  struct Declaration {
    ClassId id = ClassId::kNone;
    MethodId first_method = MethodId::kNone;
    uint32_t version = 0;  // how many other class files of the class came before
    MethodId Method(size_t index) const {
      return static_cast<MethodId>(static_cast<uint64_t>(first_method) + index);
    }
  };

  // The environment's tags are used for nothing else.
  Classes(Jvmti jvmti, Recorder& recorder) : jvmti_(jvmti), recorder_(recorder) {}

  Jvmti jvmti() const { return jvmti_; }

  // The same bytes for the same class give the same ids, as the JVM may go on with either copy.
  // A hidden class must be defined next on this thread, and then be passed to EndHidden.
  Declaration Declare(Jni jni, jobject loader, const ClassFile& file, std::string_view bytes,
                      bool hidden);
  void EndHidden(Jni jni, jclass defined_or_null);
  // For a class file that cannot be parsed.
  ClassId DeclareName(Jni jni, jobject loader, std::string_view internal_name);
  // The first of `count` tokens for a declared method, the same each time; 0 if none are left.
  Token ReserveTokens(MethodId method, uint32_t count);
  std::shared_ptr<const LoadedCode> SetCode(MethodId method, LoadedCode code);
  // `visit` must not call this object.
  void ForEachCode(absl::FunctionRef<void(const LoadedCode&)> visit);
  // Of the method that has the token. It searches them all.
  std::pair<MethodId, std::shared_ptr<const LoadedCode>> CodeWithToken(Token token);

  ClassId IdOf(Jni jni, jclass type);
  ClassId IdOfInstance(Jni jni, jobject object);
  bool IsArray(ClassId id);
  KnownMethod MethodOf(Jni jni, jmethodID method);
  KnownMethod MethodOf(Jni jni, const OwnFrame& frame);
  bool HasSignature(MethodId id, std::string_view name, std::string_view descriptor);
  // Empty unless just one class file was declared for the class.
  std::optional<uint64_t> MethodsInClassFile(ClassId id);
  bool ClassFileDeclares(ClassId id, std::string_view name, std::string_view descriptor);

  // Gives each class once, and never an array or a primitive.
  std::optional<LoadedClass> TakeNewlyLoaded(Jni jni, jclass type);
  // Takes a freed tag, and gives the class if TakeNewlyLoaded gave it. Safe during a collection.
  ClassId Unloaded(jlong tag);

  // Set these while the agent loads.
  std::function<void(Jni, jclass)> before_tag;
  // It may be called during a collection, and must not call back.
  std::function<void(Retired&)> on_unload;

 private:
  using Key = std::pair<jlong, std::string>;  // the loader's tag, and the class's signature
  struct MethodEntry {
    size_t signature_hash = 0;
    Token first_token = 0;
    uint32_t tokens = 0;
    std::shared_ptr<const LoadedCode> code;
  };
  struct Version {
    size_t bytes_hash = 0;
    MethodId first_method = MethodId::kNone;
    size_t methods = 0;
    uint32_t number = 0;
  };
  struct ClassEntry {
    Key key;
    std::string name;
    bool hidden = false;
    bool announced = false;
    ClassSummary summary;
    std::vector<Version> versions;  // the newest last
    std::vector<MethodId> undeclared_methods;
    std::vector<jmethodID> cached_methods;
    // By the hash of the signature, and the length of the loaded code.
    absl::flat_hash_map<std::pair<size_t, int64_t>, MethodId> running_methods;
  };

  jlong LoaderTag(jobject loader);
  ClassId Intern(Jni jni, jobject loader, std::string signature, bool hidden, bool always_new);
  MethodId FindMethod(const ClassEntry& entry, size_t signature_hash, int64_t loaded_length);
  MethodId FindOrAddMethod(ClassId class_id, ClassEntry& entry, const RunningMethod& method,
                           int64_t loaded_length);

  Jvmti jvmti_;
  Recorder& recorder_;

  std::mutex loader_mutex_;
  jlong last_loader_ = 0;

  std::mutex mutex_;
  uint64_t last_class_ = 0;
  uint64_t last_method_ = 0;
  absl::flat_hash_map<Key, ClassId> by_key_;
  absl::flat_hash_map<ClassId, std::unique_ptr<ClassEntry>> classes_;
  absl::flat_hash_map<MethodId, MethodEntry> methods_;
  std::map<Token, MethodId> by_first_token_;
  absl::flat_hash_map<jmethodID, MethodId> by_jni_id_;
};

}  // namespace startrail
