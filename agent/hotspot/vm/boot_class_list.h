// Follows the boot loader's list of its classes, while the JVM starts and sends no event for them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "agent/hotspot/vm/method_reader.h"

namespace startrail {

class BootClassList {
 public:
  // Empty unless this JVM describes the list.
  static std::optional<BootClassList> Find(const VmStructs& structs);

  // HotSpot's records of those that were added since the last call. Boot classes are never freed.
  std::vector<Address> TakeNew();
  std::string_view NameOf(Address type) const;
  // Of a class that is not an array, and that no other thread is still defining.
  std::vector<Address> MethodsOf(Address type) const;
  const MethodReader& methods() const { return methods_; }

 private:
  explicit BootClassList(Navigator& navigator);

  MethodReader methods_;
  Address loaders_;
  uint64_t next_loader_;
  uint64_t first_class_;
  uint64_t next_class_;
  uint64_t name_;
  uint64_t method_array_;
  uint64_t array_length_;
  uint64_t array_items_;
  Address newest_ = nullptr;
};

}  // namespace startrail
