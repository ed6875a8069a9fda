// Where a field lies in its object, as HotSpot's JNI id for it tells.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

class FieldOffsets {
 public:
  explicit FieldOffsets(const VmStructs& structs)
      : in_static_id_(structs.FieldOffset("JNIid", "_offset")) {}

  bool known() const { return in_static_id_.has_value(); }
  // A static field lies in the Class object of the class that declares it.
  uint32_t Of(jfieldID field, bool is_static) const {
    constexpr int kFlagBits = 2;
    return is_static ? ReadAt<uint32_t>(field, in_static_id_.value_or(0))
                     : reinterpret_cast<uintptr_t>(field) >> kFlagBits;
  }

 private:
  std::optional<uint64_t> in_static_id_;
};

}  // namespace startrail
