// Shows every class file to the trace and to an engine, before the JVM defines it.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "agent/core/classes.h"
#include "agent/core/event_source.h"
#include "agent/loading/native_wrappers.h"

namespace startrail {

struct IncomingClass {
  Classes::Declaration declaration;
  bool privileged = false;  // defined by the boot or the platform loader
};

class ClassHandler {
 public:
  virtual ~ClassHandler() = default;
  // Gives true if it changed the file. Called on any thread, on several at once.
  virtual bool Handle(ClassFile& file, const IncomingClass& incoming) = 0;
};

// One session in a process can have it, as hidden classes come through wrappers without a context.
class ClassHook : public EventSource {
 public:
  // `handler` may be null.
  ClassHook(Session& session, NativeWrappers& wrappers, ClassHandler* handler)
      : EventSource(session), wrappers_(wrappers), handler_(handler) {}

  absl::Status Start() override;

  // Puts the hook after that of every agent so far. They then get the class file as it is untraced,
  // and the probes go into the code that will really run.
  void MoveLast();

  struct Result {
    bool declared = false;
    ClassId id = ClassId::kNone;
    std::optional<std::string> new_bytes;
    bool had_probes = false;
  };
  Result Process(Jni jni, jobject loader, const char* name, std::string_view bytes, bool hidden);

 private:
  void OnLoad(Jni jni, jclass redefined, jobject loader, const char* name, jobject domain,
              jint length, const unsigned char* bytes, jint* new_length, unsigned char** new_bytes);

  NativeWrappers& wrappers_;
  std::string probes_class_;  // as it was defined
  ClassHandler* handler_;
  std::mutex move_mutex_;
  Jvmti listening_;  // the one environment that has the hook
};

void WrapHiddenClassDefinition(ClassHook& class_hook, NativeWrappers& wrappers);

}  // namespace startrail
