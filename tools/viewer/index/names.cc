#include "tools/viewer/index/names.h"

#include "absl/strings/str_cat.h"
#include "proto/checksum.h"
#include "tools/analyzer/escape.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxNameBytes = 400;
constexpr const char* kNothing = "(none)";

}  // namespace

std::string DisplayName(std::string_view raw) {
  if (raw.size() <= kMaxNameBytes) return EscapeText(raw);
  size_t cut = kMaxNameBytes;
  while (cut > 0 && (raw[cut] & 0xc0) == 0x80) --cut;
  return absl::StrCat(EscapeText(raw.substr(0, cut)), "…",
                      absl::Hex(ChecksumOf(raw) >> 32, absl::kZeroPad8));
}

std::string MethodName(const Program& program, MethodId method) {
  return method == MethodId::kNone ? kNothing : DisplayName(program.FullName(method));
}

std::string ClassName(const Program& program, ClassId id) {
  return id == ClassId::kNone ? kNothing : DisplayName(program.Class(id).name);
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
