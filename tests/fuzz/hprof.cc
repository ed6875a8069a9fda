// Any file that starts as HPROF does is analysed or refused.
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/heap_analysis.h"
#include "tools/heap/hprof_reader.h"

namespace startrail {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const MemoryFile file(AsText(data, size));
  if (IsHprofFile(file.path())) AnalyseHeap(file.path());
  return 0;
}

}  // namespace startrail
