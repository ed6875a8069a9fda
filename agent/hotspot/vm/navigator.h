// Walks from one of HotSpot's structures to the next, by what the JVM's tables say of them. Once a
// step has failed it reads no memory, and what it gives means nothing, so callers check once.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

using Address = const char*;
// The names that a type has had in different JDKs.
using TypeNames = std::initializer_list<std::string_view>;

class Navigator {
 public:
  explicit Navigator(const VmStructs& structs) : structs_(structs) {}

  const VmStructs& structs() const { return structs_; }
  bool Has(std::string_view type, std::string_view field) const {
    return structs_.FieldOffset(type, field).has_value();
  }
  bool Flag(std::string_view name) const;

  uint64_t Offset(TypeNames types, std::string_view field);
  Address Member(Address base, TypeNames types, std::string_view field);
  template <typename T>
  T Read(Address base, TypeNames types, std::string_view field) {
    const Address member = Member(base, types, field);
    return failed() ? T{} : ReadAt<T>(member);
  }
  Address Follow(Address base, TypeNames types, std::string_view field) {
    return Read<Address>(base, types, field);
  }
  template <typename T>
  T Static(std::string_view type, std::string_view field) {
    const Address address = structs_.StaticField(type, field);
    if (address == nullptr) Missing(std::string(type) + "::" + std::string(field));
    return failed() ? T{} : ReadAt<T>(address);
  }
  uint64_t Size(const std::string& type);
  int64_t Constant(const std::string& name);
  // For a type such as an enumeration, which is to be read as an integer of that size.
  void RequireSize(const std::string& type, uint64_t bytes);

  void Fail(std::string why);
  bool failed() const { return !problem_.empty(); }
  const std::string& problem() const { return problem_; }

 private:
  void Missing(const std::string& name) { Fail("this JVM does not describe " + name); }

  const VmStructs& structs_;
  std::string problem_;
};

}  // namespace startrail
