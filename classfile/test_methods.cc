#include "classfile/test_methods.h"

#include <algorithm>
#include <array>
#include <utility>

namespace startrail {
namespace {

constexpr std::string_view kTestNgTest = "Lorg/testng/annotations/Test;";

constexpr auto kTestAnnotations = std::to_array<std::pair<std::string_view, TestRole>>({
    {"Lorg/junit/Test;", TestRole::kTest},
    {"Lorg/junit/Before;", TestRole::kSetUp},
    {"Lorg/junit/experimental/theories/Theory;", TestRole::kTest},
    {"Lorg/junit/jupiter/api/Test;", TestRole::kTest},
    {"Lorg/junit/jupiter/api/RepeatedTest;", TestRole::kTest},
    {"Lorg/junit/jupiter/api/TestTemplate;", TestRole::kTest},
    {"Lorg/junit/jupiter/api/TestFactory;", TestRole::kFactory},
    {"Lorg/junit/jupiter/api/BeforeEach;", TestRole::kSetUp},
    {"Lorg/junit/jupiter/params/ParameterizedTest;", TestRole::kTest},
    {kTestNgTest, TestRole::kTest},
    {"Lorg/testng/annotations/BeforeMethod;", TestRole::kSetUp},
    {"Lorg/openjdk/jmh/annotations/Benchmark;", TestRole::kBenchmark},
});

bool IsPublicVoid(const ClassFile& file, const Member& method) {
  return (method.access_flags & (kAccPublic | kAccStatic | kAccSynthetic)) == kAccPublic &&
         file.DescriptorOf(method).ends_with(")V") && !file.NameOf(method).starts_with('<');
}

}  // namespace

TestRole RoleOfAnnotation(std::string_view type) {
  for (const auto& [known, role] : kTestAnnotations) {
    if (known == type) return role;
  }
  return TestRole::kNone;
}

TestRole TestRoleOf(const ClassFile& file, const Member& method) {
  // javac copies a method's annotations to its bridges.
  if ((method.access_flags & kAccBridge) != 0) return TestRole::kNone;
  bool has_other_job = false;
  for (const std::string_view type : file.AnnotationsIn(method.attributes)) {
    if (const TestRole role = RoleOfAnnotation(type); role != TestRole::kNone) return role;
    has_other_job |=
        type.starts_with("Lorg/testng/annotations/") && !type.ends_with("/Parameters;");
  }
  // TestNG's annotation on a class stands for one on each of its public methods.
  const bool by_class = !has_other_job && IsPublicVoid(file, method) &&
                        std::ranges::count(file.AnnotationsIn(file.attributes), kTestNgTest) != 0;
  return by_class ? TestRole::kTest : TestRole::kNone;
}

bool IsNamedLikeTest(const ClassFile& file, const Member& method) {
  return IsPublicVoid(file, method) && file.DescriptorOf(method) == "()V" &&
         file.NameOf(method).starts_with("test");
}

}  // namespace startrail
