#include "tools/analyzer/model/forgotten_names.h"

#include <utility>
#include <vector>

#include "base/varint.h"

namespace startrail {
namespace {

constexpr size_t kNamesBlockBytes = size_t{1} << 20;

void AppendName(std::string& out, std::string_view name) {
  AppendVarint(out, name.size());
  out += name;
}

std::string TakeName(std::string_view& in) {
  const uint64_t size = TakeVarint(in).value_or(0);
  std::string name(in.substr(0, size));
  in.remove_prefix(name.size());
  return name;
}

}  // namespace

void ForgottenNames::Add(const ClassInfo& info, std::span<const MethodInfo> methods) {
  AppendName(pending_, info.name);
  for (const bool flag : {info.known, info.library, info.hidden, info.has_class_file})
    AppendVarint(pending_, flag ? 1 : 0);
  AppendVarint(pending_, methods.size());
  for (const MethodInfo& method : methods) {
    AppendName(pending_, method.name);
    AppendName(pending_, method.descriptor);
  }
  if (pending_.size() >= kNamesBlockBytes) spool_.Append(std::exchange(pending_, {}));
}

bool ForgottenNames::AnyIn(std::string_view block, Test test) {
  ClassInfo info;
  std::vector<MethodInfo> methods;
  while (!block.empty()) {
    info.name = TakeName(block);
    for (bool* flag : {&info.known, &info.library, &info.hidden, &info.has_class_file})
      *flag = TakeVarint(block) == 1;
    methods.resize(TakeVarint(block).value_or(0));
    for (MethodInfo& method : methods) {
      method.name = TakeName(block);
      method.descriptor = TakeName(block);
    }
    if (test(info, methods)) return true;
  }
  return false;
}

bool ForgottenNames::Any(Test test) const {
  const auto stop_at_match = [&](std::string_view block) {
    return AnyIn(block, test) ? absl::CancelledError() : absl::OkStatus();
  };
  return AnyIn(pending_, test) || !spool_.ForEach(stop_at_match).ok();
}

}  // namespace startrail
