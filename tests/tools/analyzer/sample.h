// A trace of a small program, to which a test adds the flow.
//
//   App.main                                  lib.Shape.draw, synchronized
//    0 iconst_0       ┐ test                   0 fconst_0   draw_start ┐
//    1 ifeq 15        ┘                        1 pop                   │ draw
//    4 aload_0        ┐ call, after test       2 return                ┘
//    5 invokevirtual  ┘
//    8 newarray         allocate
//   10 nop            ┐
//   11 pop            │ again
//   12 goto 0         ┘
//   15 return           leave, after test
//   16 pop            ┐ handler, of 4 to 5
//   17 goto 0         ┘
#pragma once

#include <string>
#include <vector>

#include "tests/tools/analyzer/trace_builder.h"
#include "tools/analyzer/operations/counts.h"
#include "tools/analyzer/operations/metrics_operation.h"

namespace startrail {

constexpr ThreadId kMain = TraceBuilder::kMain;
constexpr ThreadId kWorker = TraceBuilder::kWorker;

struct MainTokens {
  MethodId method;
  Token enter, bare_return, test, call, leave, allocate, again, handler;
};

class Sample : public TraceBuilder {
 public:
  explicit Sample(const std::string& spec = "use metrics;") : Sample(HeaderFor(spec)) {}
  explicit Sample(TraceHeader header);

  // Adds another class with the code of App, whose call names `callee`.
  MainTokens AddApp(const std::string& name, uint64_t loader = 1,
                    MemberRef callee = {"lib/Shape", "draw", "()V"});

  // A whole run of main that calls and allocates once for each receiver.
  std::vector<uint32_t> RunOfMain(const std::vector<ClassId>& receivers) const;

  std::string Counts(CountsOperation::By by = CountsOperation::By::kInstruction);
  MetricReport Report(const SpaceRule& rule = {}, const ReplayOptions& options = {});
  // As `--metric` prints it, or why it is unavailable.
  std::string Metric(const std::string& name, Space space = Space::kWhole);

  MainTokens app{};
  ClassId shape{}, circle{}, square{}, chars{};  // a circle inherits draw, and a square has its own
  Token draw_start = 0, draw = 0;
};

}  // namespace startrail
