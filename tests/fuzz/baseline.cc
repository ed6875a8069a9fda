// A baseline is refused with the name of its file, or has sound costs and can be written again.
#include "tools/gate/baseline.h"

#include "absl/strings/match.h"
#include "tests/fuzz/fuzzer.h"

namespace startrail {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::StatusOr<Baseline> baseline = Baseline::Parse(AsText(data, size), "costs.tsv");
  if (!baseline.ok()) {
    Require(absl::StartsWith(baseline.status().message(), "costs.tsv"), "an error names its file");
    return 0;
  }
  for (const auto& [key, row] : baseline->rows)
    Require(row.bytecodes.mean >= 0 && row.bytecodes.most >= 0, "a cost is a number");
  Require(Baseline::IsOne(baseline->Text()), "what is written is known as a baseline");
  return 0;
}

}  // namespace startrail
