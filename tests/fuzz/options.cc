// The agent's options are taken, or refused in one line.
#include "agent/options/options.h"

#include "absl/strings/match.h"
#include "tests/fuzz/fuzzer.h"

namespace startrail {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(AsText(data, size));
  // spec= opens what it names, so paths stay in the working folder.
  if (absl::StrContains(text, "..") || absl::StrContains(text, '~') ||
      (absl::StrContains(text, '/') && text.find_first_of("cC") != std::string::npos)) {
    return 0;
  }
  for (const bool attached : {false, true}) {
    const absl::Status status = ParseAgentOptions(text, attached).status();
    Require(
        status.ok() || (!status.message().empty() && !absl::StrContains(status.message(), '\n')),
        "an error is one line");
  }
  return 0;
}

}  // namespace startrail
