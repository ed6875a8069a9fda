// What the test frameworks' annotations, and their older naming rules, make of a method.
#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/class_file.h"

namespace startrail {

enum class TestRole : uint8_t {
  kNone,
  kSetUp,  // runs before each test
  kTest,
  kFactory,  // returns tests, as lambdas
  kBenchmark,
};

// The type is a descriptor.
TestRole RoleOfAnnotation(std::string_view type);
// As far as this one class file tells.
TestRole TestRoleOf(const ClassFile& file, const Member& method);
// Whether JUnit 3 would run it, in a subclass of TestCase.
bool IsNamedLikeTest(const ClassFile& file, const Member& method);

}  // namespace startrail
