// An example of a custom operation: how deep each recursive method got into itself.
//
//   startrail metrics run.trail --enable examples.recursion --disable printers
#include <algorithm>
#include <map>
#include <memory>

#include "tools/analyzer/escape.h"
#include "tools/analyzer/pipeline.h"

namespace startrail {
namespace {

using Depths = std::map<MethodId, uint64_t>;

// Sees one thread, on any core, and so keeps to its own members until it closes.
class RecursionShard : public Shard {
 public:
  explicit RecursionShard(Depths& result) : result_(result) {}

  void OnEnter(MethodId method) override {
    deepest_[method] = std::max(deepest_[method], ++open_[method]);
  }
  // A frame that was entered before the recording began has an exit but no entry.
  void OnExit(MethodId method, bool /*by_exception*/) override {
    if (open_[method] != 0) --open_[method];
  }
  void OnRestart(const FlowDecoder::State* checkpoint) override {
    open_.clear();
    if (checkpoint == nullptr) return;
    for (const Frame& frame : checkpoint->stack) ++open_[frame.method];
  }
  void Close() override {
    for (const auto& [method, depth] : deepest_) result_[method] = std::max(result_[method], depth);
  }

 private:
  Depths& result_;
  Depths open_;
  Depths deepest_;
};

class Recursion : public Operation {
 public:
  Recursion(uint64_t least, std::ostream& out) : least_(least), out_(out) {}

  Needs needs() const override {
    return {.events = {kNeedEntries, kNeedExits},
            .flow = true,
            .flow_calls = kFlowEnter | kFlowExit,
            .records = kNoRecords,
            .parallel = true};
  }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) override {
    return std::make_unique<RecursionShard>(deepest_);
  }
  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    out_ << "method\tdepth\n";
    for (const auto& [method, depth] : deepest_) {
      if (depth >= least_)
        out_ << EscapeCell(trace.program.FullName(method)) << '\t' << depth << '\n';
    }
  }

 private:
  uint64_t least_;
  std::ostream& out_;
  Depths deepest_;
};

const RegisterOperation kRecursionOperation({
    .name = "examples.recursion",
    .summary = "the most frames that each recursive method had on one stack",
    .create =
        [](Assembly& assembly, const std::vector<OperationOption>& options) {
          return std::make_unique<Recursion>(FindOption(options, "least").number(), assembly.out());
        },
    .options = {{"least", OperationOption::kCount, "2", "leave out methods with fewer frames"}},
});

}  // namespace
}  // namespace startrail
