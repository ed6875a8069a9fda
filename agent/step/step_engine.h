// The step engine: one JVMTI callback for each instruction, entry and exit. It rewrites nothing and
// is very slow, which makes it a check on the probes.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "agent/core/event_source.h"
#include "agent/jvm/jvmti.h"
#include "agent/step/step_tables.h"

namespace startrail {

class StepEngine : public EventSource {
 public:
  explicit StepEngine(Session& session) : EventSource(session), tables_(session) {}

  ClassHandler& tables() { return tables_; }
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;

 private:
  struct Activation;

  void ReportBlindSpots();
  void OnStep(Jni jni, jthread thread, jmethodID method, jlocation location);
  void OnEntry(Jni jni, jthread thread, jmethodID method);
  void OnExit(Jni jni, jthread thread, jmethodID method, jboolean by_exception, jvalue result);
  void OnThrow(Jni jni, jthread thread, jmethodID method, jlocation location, jobject exception,
               jmethodID catch_method, jlocation catch_location);
  void OnCatch(Jni jni, jthread thread, jmethodID method, jlocation location, jobject exception);

  Activation NewActivation(Jni jni, jmethodID method);
  Activation& Top(Jni jni, jmethodID method);
  void RecordEntry(Jni jni, const Activation& entered, jobject receiver);
  void RecordException(Jni jni, RecordId event, jmethodID method, jlocation location,
                       jobject exception);
  void Append(std::initializer_list<uint32_t> words);
  void AtEdge(const StepTable& table);

  StepTables tables_;
  jvmtiEventCallbacks callbacks_{};
  bool entry_receivers_ = false;
  bool entry_objects_ = false;
  bool clock_ = false;
};

}  // namespace startrail
