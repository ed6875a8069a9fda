// Turns what a slow probe reports into records.
#pragma once

#include <bitset>

#include "agent/core/session.h"
#include "agent/instrument/probe_calls.h"
#include "agent/runtime/contention.h"
#include "agent/runtime/foreign_frames.h"
#include "agent/runtime/slow_allocations.h"

namespace startrail {

struct ProbeReport {
  Report kind;
  jobject object;
  ClassId class_id;  // of the object
  jint value;
  Site site;
};

class SlowProbes {
 public:
  SlowProbes(Session& session, SlowAllocations& allocations, ContentionTest is_contended,
             ForeignFrames& frames);

  void Record(Jni jni, const ProbeReport& report);

 private:
  // No object is tagged for an event that has no field for its id.
  ObjectId IdFor(RecordId event, jobject object);
  void RecordCallee(Jni jni, ThreadState& thread, const ProbeReport& report);
  void RecordAllocation(Jni jni, ThreadState& thread, const ProbeReport& report);
  void RecordAccess(Jni jni, ThreadState& thread, const ProbeReport& report);
  void RecordMonitor(Jni jni, ThreadState& thread, ProbeReport report);
  void RecordPark(Jni jni, ThreadState& thread, RecordId event);

  Session& session_;
  SlowAllocations& allocations_;
  ContentionTest is_contended_;
  ForeignFrames& frames_;
  std::bitset<128> names_object_;  // by RecordId
};

}  // namespace startrail
