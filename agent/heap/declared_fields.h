// The fields that a loaded class declares.
#pragma once

#include <string>
#include <vector>

#include "agent/jvm/jvmti.h"
#include "proto/heap_dump.h"

namespace startrail {

struct DeclaredField {
  jfieldID id;
  std::string name;
  BasicType type;
  bool is_static;
  bool is_agents;  // the probe engine added it
};

// In the order of their slots. Empty if the class is not yet linked.
std::vector<DeclaredField> DeclaredFields(Jvmti jvmti, jclass type);

}  // namespace startrail
