// A spec is refused with its place, or expands to one that means the same.
#include "spec/spec.h"

#include "absl/strings/match.h"
#include "tests/fuzz/fuzzer.h"

namespace startrail {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::StatusOr<Spec> spec = ParseSpec(AsText(data, size), "input.sj");
  if (!spec.ok()) {
    Require(absl::StartsWith(spec.status().message(), "input.sj:"), "an error names its file");
    return 0;
  }
  const std::string expanded = spec->Expand();
  const absl::StatusOr<Spec> again = ParseSpec(expanded, "expanded.sj");
  Require(again.ok() && again->Expand() == expanded, "an expanded spec is its own expansion");
  spec->scope.CoversMethod("com.example.Main$Inner", "run");
  spec->scope.CoversThread("main");
  return 0;
}

}  // namespace startrail
