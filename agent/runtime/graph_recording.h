// The native side of the probes that record the object graph. docs/design/graph.md has the rules.
#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "agent/core/session.h"
#include "agent/graph/field_tables.h"
#include "agent/jvm/jni_stores.h"
#include "base/sparse_array.h"

namespace startrail {

class GraphRecording : private JniStoreObserver {
 public:
  // Call it while the agent loads.
  GraphRecording(Session& session, FieldTables& tables);
  // The probes must have their Unsafe.
  void GoLive(Jni jni, jclass probes, bool expects_ids);

  // Native methods of the probes.
  jlong OpenStage(Jni jni, jobject holder);
  void EmptyStage(Jni jni);
  void OutOfIds(Jni jni);
  jint ExpectedId(Jni jni, jint class_id);
  jint WriteOf(Jni jni, jobject member);
  jint ClassIdOf(Jni jni, jclass type);
  jlong DescribeFields(Jni jni, jclass type) { return tables_.Describe(jni, type); }
  jobject ResolveField(Jni jni, jclass type, jint site) { return tables_.Resolve(jni, type, site); }

 private:
  void OnField(Jni jni, jobject holder, jfieldID field, jobject target) override;
  void OnStaticField(Jni jni, jclass owner, jfieldID field, jobject target) override;
  void OnPut(Jni jni, bool stored, jobject holder, jlong offset, jobject target) override;
  void OnElement(Jni jni, jobject array, jsize index, jobject target) override;
  void OnCopying(Jni jni, std::span<const jvalue, 5> given) override;
  void OnCopied(Jni jni, std::span<const jvalue, 5> given) override;
  void OnNewGlobal(Jni jni, jobject object) override;
  void OnDeleteGlobal(Jni jni, jobject object) override;

  // Tells the probes where things lie in objects. Gives what this JVM lacks, or else null.
  const char* Measure(Jni jni);
  void AnnounceExisting(Jni jni);
  void CallProbe(Jni jni, jmethodID probe, std::initializer_list<jvalue> arguments);
  void End(std::string_view reason, std::string_view detail);

  Session& session_;
  FieldTables& tables_;
  SparseArray<uint8_t> announced_;
  jclass probes_ = nullptr;
  jmethodID stored_at_ = nullptr;
  jmethodID stored_element_ = nullptr;
  jmethodID copying_ = nullptr;
  jmethodID copied_ = nullptr;
  jmethodID root_ = nullptr;
};

}  // namespace startrail
