// The class-file rewriter, on every class that the traced program loaded. An item is a class.
#include <benchmark/benchmark.h>

#include "agent/instrument/class_rewriter.h"
#include "tests/benchmarks/micro/input.h"

namespace startrail {
namespace {

template <typename Edit>
void ParseAndWrite(benchmark::State& state, const Edit& edit) {
  int64_t classes = 0;
  int64_t bytes = 0;
  while (state.KeepRunning()) {
    for (const std::string& original : TheInput().class_files) {
      absl::StatusOr<ClassFile> file = ParseClassFile(original);
      if (!file.ok()) return state.SkipWithError("a class file is malformed");
      edit(*file);
      benchmark::DoNotOptimize(WriteClassFile(*file));
      ++classes;
      bytes += static_cast<int64_t>(original.size());
    }
  }
  state.SetItemsProcessed(classes);
  state.SetBytesProcessed(bytes);
}

void CopyClasses(benchmark::State& state) {
  ParseAndWrite(state, [](ClassFile& /*file*/) {});
}

void RewriteClasses(benchmark::State& state, const char* preset) {
  const Spec spec = *LoadSpec(preset);
  const auto reserve = [](MethodId /*method*/, uint32_t /*count*/) { return Token{1}; };
  const auto no_callee = [](const auto&...) -> const OpaqueCallee* { return nullptr; };
  const RewriteContext context{
      spec, ProbeSelection::Of(spec), MethodId{1}, false, true, reserve, no_callee};
  ParseAndWrite(state, [&](ClassFile& file) { RewriteClass(file, context); });
}

BENCHMARK(CopyClasses)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(RewriteClasses, calls, "calls")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(RewriteClasses, metrics, "metrics")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace startrail
