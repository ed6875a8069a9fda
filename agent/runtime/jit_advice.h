// Tells the JIT how to treat probed methods, as soon as HotSpot has records of them.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "agent/core/session.h"
#include "agent/hotspot/vm/boot_class_list.h"
#include "agent/hotspot/vm/class_metadata.h"
#include "agent/hotspot/vm/method_metadata.h"

namespace startrail {

class JitAdvice {
 public:
  struct ForMethod {
    bool forget_intrinsic = false;
    bool keep_from_c1 = false;  // as probes double the size of its frames
  };
  // By name and descriptor.
  using ForClass = std::map<std::pair<std::string, std::string>, ForMethod>;

  // Call it on the thread that starts the JVM.
  explicit JitAdvice(Session& session);

  bool can_forget_intrinsics() const { return metadata_.has_value(); }
  // For a class file that the JVM is about to get.
  void Add(ClassId id, std::string_view internal_name, ForClass advice);
  // For a class that has been prepared or redefined.
  void Apply(Jni jni, jclass type);
  // The JIT is at work long before classes have events. Until VMInit every probe comes to native
  // code, and must call this.
  void ApplyWhileStarting();

 private:
  void Apply(std::span<const Address> methods, const ForClass& advice) const;

  Session& session_;
  const ClassMetadata classes_;
  std::atomic<bool> has_failed_ = false;
  std::optional<MethodMetadata> metadata_;
  std::mutex mutex_;
  absl::flat_hash_map<ClassId, ForClass> waiting_;
  // Only the first thread touches these, so the classes that it names are whole.
  const std::thread::id first_thread_ = std::this_thread::get_id();
  std::optional<BootClassList> boot_classes_;
  std::map<std::string, ForClass, std::less<>> waiting_at_start_;
};

}  // namespace startrail
