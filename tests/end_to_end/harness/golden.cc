#include "tests/end_to_end/harness/golden.h"

#include <cstdlib>
#include <fstream>

#include "tests/end_to_end/harness/java.h"

namespace startrail {

testing::AssertionResult EqualsGolden(std::string_view relative, const std::string& actual) {
  const std::string path = SourcePath(relative);
  if (std::getenv("STARTRAIL_UPDATE_GOLDEN") != nullptr) {
    std::ofstream(path, std::ios::binary) << actual;
  }
  if (ReadFile(path) == actual) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << RunProcess({"diff", "-u", "-F", "^[$=]", path, WriteScratchFile("actual.txt", actual)})
                .out
         << "If that change is meant, run the test again with STARTRAIL_UPDATE_GOLDEN=1.";
}

}  // namespace startrail
