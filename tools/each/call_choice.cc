#include "tools/each/call_choice.h"

#include <algorithm>
#include <utility>

#include "classfile/names.h"
#include "tools/analyzer/model/run_part.h"

namespace startrail {
namespace {

// No real annotation is composed, and no test class derived, more deeply. A damaged trace may loop.
constexpr int kMostComposed = 4;
constexpr int kMostSuperclasses = 64;

std::string_view SimpleName(std::string_view name) {
  return name.substr(name.find_last_of(".$") + 1);
}

}  // namespace

CallChooser::CallChooser(const Program& program, CallChoice choice)
    : program_(program), choice_(std::move(choice)) {
  for (std::string& annotation : choice_.annotations) {
    if (annotation.starts_with('@')) annotation.erase(0, 1);
  }
}

void CallChooser::Retire(const RetiredCode& code) {
  for (const MethodId id : code.methods) {
    chose_retired_ = chose_retired_ || RowOf(id).has_value();
    if (choice_.annotations.empty()) continue;
    for (std::string& name : AnnotationsOf(Find(id))) retired_annotations_.insert(std::move(name));
  }
  absl::erase_if(by_name_, [&](const auto& entry) { return code.classes.contains(entry.second); });
}

std::optional<Label> CallChooser::RowOf(MethodId id) const {
  const ClassInfo& owner = program_.ClassOf(id);
  MethodInfo method = program_.Method(id);
  // A bridge only leads to the method that the source has.
  if ((method.access_flags & kAccBridge) != 0) return std::nullopt;
  bool chosen = !choice_.methods.empty() && MatchesMethod(choice_.methods, program_, id);
  const bool may_be_test = choice_.tests && !owner.library;
  const Declaration declared =
      !chosen && (may_be_test || !choice_.annotations.empty()) ? Find(id) : Declaration();
  if (declared.method != nullptr) {
    chosen = may_be_test && IsTest(declared);
    for (const std::string& name : AnnotationsOf(declared)) {
      chosen |= AnyMatches(choice_.annotations, name, GlobMode::kClassName) ||
                AnyMatches(choice_.annotations, SimpleName(name), GlobMode::kExact);
    }
    if (const Member* factory = !chosen && may_be_test ? FactoryOf(declared) : nullptr) {
      method.name = ToUtf8(declared.file->NameOf(*factory));
      method.descriptor = ToUtf8(declared.file->DescriptorOf(*factory));
      chosen = true;
    }
  }
  if (!chosen) return std::nullopt;
  return LabelFor(LabelKind::kMethod, StableName(owner), method);
}

bool CallChooser::HasAnyMethod() const {
  return chose_retired_ || std::ranges::any_of(program_.methods(), [&](const auto& method) {
           return RowOf(method.first).has_value();
         });
}

std::map<std::string, std::string> CallChooser::Unmatched() const {
  std::map<std::string, std::string> sentences;
  for (const std::string& glob : choice_.methods) {
    const absl::Status status = CheckMethods("--method", {glob}, program_);
    if (!status.ok()) sentences["--method " + glob] = std::string(status.message());
  }
  for (const std::string& glob : choice_.annotations) {
    PatternMatches matches("--annotated", "annotation of a method", {glob}, GlobMode::kClassName);
    for (const std::string& name : retired_annotations_) matches.Matches({name, SimpleName(name)});
    for (const auto& [id, info] : program_.methods()) {
      for (const std::string& name : AnnotationsOf(Find(id)))
        matches.Matches({name, SimpleName(name)});
    }
    const absl::Status status = matches.Check();
    if (!status.ok()) sentences["--annotated " + glob] = std::string(status.message());
  }
  return sentences;
}

CallChooser::Declaration CallChooser::Find(MethodId id) const {
  const MethodInfo& method = program_.Method(id);
  const ClassFile* const file = program_.FileOf(method.class_id);
  if (file == nullptr) return {};
  const uint64_t index = static_cast<uint64_t>(id) -
                         static_cast<uint64_t>(program_.Class(method.class_id).first_method);
  if (index < file->methods.size()) return {file, &file->methods[index]};
  // The class has been redefined.
  const auto same = std::ranges::find_if(file->methods, [&](const Member& member) {
    return ToUtf8(file->NameOf(member)) == method.name &&
           ToUtf8(file->DescriptorOf(member)) == method.descriptor;
  });
  return same == file->methods.end() ? Declaration() : Declaration{file, &*same};
}

const ClassFile* CallChooser::FileNamed(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : program_.FileOf(found->second);
}

std::vector<std::string> CallChooser::AnnotationsOf(Declaration declared) const {
  std::vector<std::string> names;
  if (declared.method == nullptr) return names;
  for (const char* attribute : {"RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"}) {
    for (const std::string_view type :
         declared.file->AnnotationsIn(declared.method->attributes, attribute)) {
      names.push_back(JavaNameOfDescriptor(type));
    }
  }
  return names;
}

bool CallChooser::IsTest(Declaration declared) const {
  const auto [file, method] = declared;
  TestRole role = TestRoleOf(*file, *method);
  for (const std::string_view type : file->AnnotationsIn(method->attributes)) {
    if (role == TestRole::kNone) role = RoleOfComposed(type, kMostComposed);
  }
  if (role != TestRole::kNone) return role != TestRole::kSetUp;
  const ClassFile* above = IsNamedLikeTest(*file, *method) ? file : nullptr;
  for (int left = kMostSuperclasses; above != nullptr && left > 0; --left) {
    const std::string name = JavaName(above->pool.ClassName(above->super_class));
    if (name == "junit.framework.TestCase") return true;
    above = FileNamed(name);
  }
  return false;
}

// In JUnit 5, an annotation that bears a test's annotation stands for that.
TestRole CallChooser::RoleOfComposed(std::string_view annotation, int depth) const {
  if (const TestRole role = RoleOfAnnotation(annotation); role != TestRole::kNone) return role;
  const ClassFile* const file = depth == 0 || annotation.starts_with("Ljava/")
                                    ? nullptr
                                    : FileNamed(JavaNameOfDescriptor(annotation));
  if (file == nullptr) return TestRole::kNone;
  for (const std::string_view type : file->AnnotationsIn(file->attributes)) {
    if (const TestRole role = RoleOfComposed(type, depth - 1); role != TestRole::kNone) return role;
  }
  return TestRole::kNone;
}

const Member* CallChooser::FactoryOf(Declaration lambda) {
  const ClassFile& file = *lambda.file;
  const std::string_view name = EnclosingMethodOf(file.NameOf(*lambda.method));
  // The body of a dynamic test returns nothing, unlike the lambdas that make such tests.
  if (name == file.NameOf(*lambda.method) || !file.DescriptorOf(*lambda.method).ends_with(")V"))
    return nullptr;
  const auto factory = std::ranges::find_if(file.methods, [&](const Member& method) {
    return file.NameOf(method) == name && TestRoleOf(file, method) == TestRole::kFactory;
  });
  return factory == file.methods.end() ? nullptr : &*factory;
}

}  // namespace startrail
