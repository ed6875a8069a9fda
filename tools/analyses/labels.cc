#include "tools/analyses/labels.h"

#include <algorithm>
#include <optional>

#include "classfile/names.h"

namespace startrail {

std::string StableName(const ClassInfo& info) {
  std::string name = info.name;
  const size_t end = std::min(name.find('['), name.size());
  const size_t address = std::min(name.find('/'), end);
  if (address == end && !info.hidden) return name;
  constexpr std::string_view kLambda = "$$Lambda";
  const size_t lambda = name.rfind(kLambda, address);
  const size_t start = lambda == std::string::npos ? address : lambda + kLambda.size();
  return name.erase(start, end - start);
}

std::string ReadableMethod(const std::string& class_name, const MethodInfo& method) {
  std::string name = class_name + "." + method.name;
  const std::optional<MethodDescriptor> descriptor = ParseMethodDescriptor(method.descriptor);
  if (!descriptor) return name + method.descriptor;
  name += '(';
  const char* separator = "";
  for (const std::string_view parameter : descriptor->parameters) {
    const std::string type = JavaNameOfDescriptor(parameter);
    name += std::exchange(separator, ", ") + type.substr(type.rfind('.') + 1);
  }
  return name + ')';
}

Label LabelFor(LabelKind merge, const std::string& class_name, const MethodInfo& method) {
  if (merge == LabelKind::kPackage) {
    const size_t dot = class_name.rfind('.');
    return {merge, dot == std::string::npos ? "(default package)" : class_name.substr(0, dot)};
  }
  if (merge == LabelKind::kClass) return {merge, class_name, false, class_name};
  if (merge == LabelKind::kOverloads) {
    return {merge, class_name + "." + method.name, false, class_name, method.name};
  }
  return {
      merge, ReadableMethod(class_name, method), false, class_name, method.name, method.descriptor};
}

std::string KeyOf(const Label& label) {
  return label.name + label.descriptor + static_cast<char>(label.kind);
}

Labels::Labels(const Program& program, LabelRule rule)
    : program_(&program), rule_(std::move(rule)), labels_(1) {}

Labels::Id Labels::Of(MethodId method) {
  const auto [id, added] = by_method_.try_emplace(method, kNone);
  if (added && rule_.spaces.Contains(rule_.space, program_->ClassOf(method))) {
    id->second = Intern(Describe(method));
  }
  return id->second;
}

Labels::Id Labels::OfThread(ThreadId thread) {
  const ThreadInfo& info = program_->Thread(thread);
  const char* unnamed = info.is_virtual ? "virtual thread" : "unnamed thread";
  return Intern({LabelKind::kThread, "[" + (info.name.empty() ? unnamed : info.name) + "]"});
}

Labels::Id Labels::OfClass(ClassId id) {
  Id& label = by_class_[id];
  if (label != kNone) return label;
  const ClassInfo& info = program_->Class(id);
  const std::string name = StableName(info);
  return label = Intern({LabelKind::kClass, name, rule_.spaces.Contains(Space::kLib, info), name});
}

void Labels::ForgetIds() {
  by_method_.clear();
  by_class_.clear();
  by_token_ = {};
}

Labels::Id Labels::Cache(const Frame& frame) {
  const Id id = Of(frame.method);
  if (frame.last == 0) return id;
  by_token_.GrowTo(frame.last + 1);
  by_token_[frame.last] = {id, true};
  return id;
}

Labels::Id Labels::Intern(Label label) {
  const auto [id, added] = by_key_.try_emplace(KeyOf(label), labels_.size());
  if (added) {
    labels_.push_back(std::move(label));
  } else {
    labels_[id->second].library &= label.library;
  }
  return id->second;
}

Label Labels::Describe(MethodId id) const {
  const ClassInfo& owner = program_->ClassOf(id);
  Label label = LabelFor(rule_.merge, StableName(owner), program_->Method(id));
  label.library = rule_.spaces.Contains(Space::kLib, owner);
  label.first_method = id;
  return label;
}

}  // namespace startrail
