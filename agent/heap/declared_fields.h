// The fields that a loaded class declares.
#pragma once

#include <jvmti.h>

#include <string>
#include <vector>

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
std::vector<DeclaredField> DeclaredFields(jvmtiEnv* jvmti, jclass type);

}  // namespace startrail
