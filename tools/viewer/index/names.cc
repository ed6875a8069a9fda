#include "tools/viewer/index/names.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "base/checksum.h"
#include "base/utf8.h"
#include "tools/analyzer/escape.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxNameBytes = 400;
constexpr const char* kNothing = "(none)";
constexpr std::string_view kLambda = "$$Lambda";

bool IsBoxing(const MemberRef& callee) {
  static constexpr std::array<std::string_view, 9> kBoxes = {
      "Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double", "Number"};
  constexpr std::string_view kPackage = "java/lang/";
  return callee.owner.starts_with(kPackage) &&
         std::ranges::count(kBoxes, callee.owner.substr(kPackage.size())) != 0 &&
         (callee.name == "valueOf" || callee.name.ends_with("Value"));
}

// The method that a lambda's class passes its calls on to.
MemberRef LambdaTarget(const Program& program, ClassId id) {
  const ClassFile* file = program.FileOf(id);
  MemberRef target;
  for (size_t i = 0; file != nullptr && i < file->methods.size() && target.name.empty(); ++i) {
    const MethodId method{static_cast<uint64_t>(program.Class(id).first_method) + i};
    const MethodCode* code = program.CodeOf(method);
    if (code == nullptr || program.Method(method).name.starts_with('<')) continue;
    for (const Instruction& instruction : code->instructions) {
      if (instruction.kind() != OpcodeKind::kInvoke) continue;
      if (target.name.empty() || IsBoxing(target)) target = file->pool.Member(instruction.index);
    }
  }
  return target;
}

std::string LambdaSuffix(const Program& program, ClassId id) {
  const ClassInfo& info = program.Class(id);
  if (!info.hidden || !info.name.ends_with(kLambda)) return "";
  const MemberRef target = LambdaTarget(program, id);
  if (target.name.empty()) return "";
  const std::string name(target.name == "<init>" ? "new" : target.name);
  if (name.starts_with("lambda$")) return absl::StrCat("{", name, "}");
  const std::string owner(target.owner.substr(target.owner.rfind('/') + 1));
  return absl::StrCat("{", owner, "::", name, "}");
}

}  // namespace

std::string DisplayName(std::string_view raw) {
  if (raw.size() <= kMaxNameBytes) return EscapeText(raw);
  return absl::StrCat(EscapeText(CutToBytes(raw, kMaxNameBytes)), "…",
                      absl::Hex(ChecksumOf(raw) >> 32, absl::kZeroPad8));
}

std::string MethodName(const Program& program, MethodId method) {
  if (method == MethodId::kNone) return kNothing;
  std::string name = program.FullName(method);
  const ClassId id = program.Method(method).class_id;
  const std::string suffix = LambdaSuffix(program, id);
  return DisplayName(suffix.empty() ? name : name.insert(program.Class(id).name.size(), suffix));
}

std::string ClassName(const Program& program, ClassId id) {
  if (id == ClassId::kNone) return kNothing;
  return DisplayName(program.Class(id).name + LambdaSuffix(program, id));
}

std::string WithoutLambdaTarget(std::string name) {
  const size_t start = name.find(std::string(kLambda) + "{");
  const size_t end = name.find('}', start);
  if (end == std::string::npos) return name;
  return name.erase(start + kLambda.size(), end + 1 - start - kLambda.size());
}

std::string PackageOf(std::string_view class_name) {
  if (class_name == kNothing) return kNothing;
  // A hidden class ends in its address, after a slash or a dot.
  const size_t dot = class_name.substr(0, class_name.find(".0x")).rfind('.');
  return dot == std::string_view::npos ? "(no package)" : std::string(class_name.substr(0, dot));
}

std::string SiteName(const Program& program, uint64_t site) {
  const uint64_t place = site & ((1U << kSiteOffsetBits) - 1);
  const std::string method = MethodName(program, MethodOfSite(site));
  return place == 0 || MethodOfSite(site) == MethodId::kNone ? method
                                                             : absl::StrCat(method, "@", place - 1);
}

}  // namespace startrail::viewer
