// Says at which instructions a method's position must be known, and why.
#pragma once

#include <cstdint>
#include <vector>

#include "agent/instrument/selection.h"
#include "classfile/method_body.h"
#include "proto/flow/flow.h"

namespace startrail {

struct ProbePoint {
  enum Role : uint8_t {
    kNone,
    kMayThrow,       // or make the JVM call other code: the position is stored, not recorded
    kRecordsBefore,  // the path ends here, and is recorded before the instruction runs
    kRecordsAfter,   // it may throw, and the path is recorded once it has not
  };

  Role role = kNone;
  uint8_t flags = 0;  // of FlowNode
  Operands operands = Operands::kNone;
  bool has_one_path = false;  // its offset must tell its token, though it records that itself
};

// One for each instruction.
std::vector<ProbePoint> FindProbePoints(const MethodBody& body, const ProbeSelection& selection);

}  // namespace startrail
