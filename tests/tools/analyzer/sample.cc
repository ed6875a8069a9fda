#include "tests/tools/analyzer/sample.h"

#include <sstream>
#include <utility>

#include "gtest/gtest.h"
#include "tools/analyzer/operations/metric_formats.h"

namespace startrail {

using enum Opcode;

Sample::Sample(TraceHeader header) : TraceBuilder(std::move(header)) {
  const SketchIds ids = AddClass({
      .name = "lib.Shape",
      .methods = {{"draw", kAccPublic | kAccSynchronized, {kFconst0, kPop, kReturn}}},
      .library = true,
  });
  shape = ids.class_id;
  draw_start = 2 + AddTable(ids.first_method, {{0, 0, 1, FlowNode::kEnters},
                                               {1, 2, 2, FlowNode::kEnters | FlowNode::kLeaves}});
  draw = draw_start + 1;
  circle = AddClass({.name = "Circle", .super = "lib.Shape"}).class_id;
  square = AddClass({.name = "Square", .methods = {{"draw"}}, .super = "lib.Shape"}).class_id;
  chars = AddClass({.name = "char[]", .library = true}).class_id;
  app = AddApp("App");
}

MainTokens Sample::AddApp(const std::string& name, uint64_t loader, MemberRef callee) {
  const MethodSketch main = {
      "main",
      kAccStatic,
      {kIconst0, kIfeq, 0, 14, kAload0, kInvokevirtual, callee, kNewarray, 5, kNop, kPop, kGoto, -1,
       -12, kReturn, kPop, kGoto, -1, -17},
      {{4, 8, 16, 0}},
  };
  const MethodId method =
      AddClass({.name = name, .methods = {main}, .loader = loader}).first_method;
  const Token first = AddTable(method, {
                                           {0, 1, 2},
                                           {1, 5, 2, FlowNode::kCalls, Operands::kCallReceiver},
                                           {2, 15, 1, FlowNode::kLeaves},
                                           {0, 8, 1, 0, Operands::kArray},
                                           {0, 12, 3},
                                           {0, 17, 2},
                                       });
  return {method,    first,     first + 1, first + 2, first + 3,
          first + 4, first + 5, first + 6, first + 7};
}

std::vector<uint32_t> Sample::RunOfMain(const std::vector<ClassId>& receivers) const {
  std::vector<uint32_t> words = {app.enter};
  for (const ClassId receiver : receivers) {
    words.insert(words.end(), {app.call, OperandWord(receiver), draw, app.allocate,
                               OperandWord(chars), kOperandBit | 5, app.again});
  }
  words.push_back(app.leave);
  return words;
}

std::string Sample::Counts(CountsOperation::By by) {
  std::ostringstream out;
  CountsOperation counts(by, Space::kWhole, {}, out);
  const absl::StatusOr<Coverage> coverage = Replay(counts);
  return coverage.ok() ? out.str() : std::string(coverage.status().message());
}

MetricReport Sample::Report(const SpaceRule& rule, const ReplayOptions& options) {
  std::vector<const startrail::Metric*> metrics;
  for (const auto& [name, metric] : Metrics()) metrics.push_back(&metric);
  MetricsOperation operation(metrics, {kSpaces.begin(), kSpaces.end()}, rule);
  EXPECT_TRUE(Replay(operation, options).ok());
  return operation.report();
}

std::string Sample::Metric(const std::string& name, Space space) {
  for (const MetricResult& result : Report().results) {
    if (result.metric != FindMetric(name).metric) continue;
    return result.values.contains(space) ? ToJson(result.values.at(space)) : result.unavailable;
  }
  return "no such metric";
}

}  // namespace startrail
