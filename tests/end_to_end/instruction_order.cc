#include "tests/end_to_end/instruction_order.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

// These are as in oracle/ThreadOrder.java.
constexpr uint64_t kListedInFull = 1000;
constexpr uint64_t kHashStep = 1 << 14;

uint64_t MixIntoHash(uint64_t hash, uint64_t value) {
  return ((hash << 23 | hash >> 41) ^ value) * 0x9e3779b97f4a7c15;
}

struct OrderedInstruction {
  uint64_t key = 0;
  std::string name;
};

class OrderOperation : public Operation {
 public:
  explicit OrderOperation(std::string class_prefix) : class_prefix_(std::move(class_prefix)) {}

  Needs needs() const override {
    return {.flow = true, .flow_calls = kFlowPath, .records = kNoRecords};
  }
  void Start(const TraceView& trace) override { program_ = &trace.program; }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) override {
    return std::make_unique<ThreadOrder>(*this);
  }
  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& coverage) override {
    EXPECT_EQ(coverage.problems, std::vector<std::string>());
    std::ranges::sort(order_);
  }

  const Order& order() const { return order_; }

 private:
  class ThreadOrder : public Shard {
   public:
    explicit ThreadOrder(OrderOperation& operation) : operation_(operation) {}

    void OnPath(Token token, uint32_t skip) override {
      const std::vector<OrderedInstruction>& path = operation_.PathOf(token);
      const OrderedInstruction* const instructions = path.data();
      for (size_t i = skip, size = path.size(); i < size; ++i) {
        if (count_ < kListedInFull) lines_.push_back(instructions[i].name);
        hash_ = MixIntoHash(hash_, instructions[i].key);
        if (++count_ % kHashStep == 0) AddHashLine();
      }
    }

    void Close() override {
      if (count_ == 0) return;
      AddHashLine();
      operation_.order_.push_back(std::move(lines_));
    }

   private:
    void AddHashLine() { lines_.push_back(absl::StrCat("after ", count_, ": ", absl::Hex(hash_))); }

    OrderOperation& operation_;
    std::vector<std::string> lines_;
    uint64_t count_ = 0;
    uint64_t hash_ = 0;
  };

  // Empty in a class that the oracle does not see.
  const std::vector<OrderedInstruction>& PathOf(Token token) {
    if (token >= paths_.size()) paths_.resize(token + 1);
    std::optional<std::vector<OrderedInstruction>>& known = paths_[token];
    if (known) return *known;
    std::vector<OrderedInstruction>& path = known.emplace();
    const MethodId id = program_->tables()[token].method;
    const std::string& class_name = program_->ClassOf(id).name;
    if (!class_name.starts_with(class_prefix_) || program_->ClassOf(id).hidden) return path;
    const MethodInfo& method = program_->Method(id);
    const std::string owner = absl::StrCat(class_name, "\t", method.name, "\t", method.descriptor);
    uint64_t owner_key = 0;
    for (const char byte : owner) owner_key = MixIntoHash(owner_key, static_cast<uint8_t>(byte));
    std::vector<const Instruction*> instructions;
    EXPECT_TRUE(program_->Expand(token, instructions)) << owner;
    for (const Instruction* instruction : instructions) {
      path.push_back(
          {MixIntoHash(owner_key, instruction - program_->CodeOf(id)->instructions.data()),
           absl::StrCat(owner, "\t", instruction->offset, "\t", instruction->Mnemonic())});
    }
    return path;
  }

  std::string class_prefix_;
  const Program* program_ = nullptr;
  std::vector<std::optional<std::vector<OrderedInstruction>>> paths_;  // by token
  Order order_;
};

}  // namespace

OracleRun RunOracle(std::string_view program, const std::string& class_prefix) {
  OracleRun run{OracleCounts(program, class_prefix), {}};
  const std::vector<std::string> threads =
      absl::StrSplit(ReadFile(ScratchFolder() + "/oracle-order.txt"), "\n\n", absl::SkipEmpty());
  for (const std::string& thread : threads) run.order.push_back(LinesOf(thread));
  std::ranges::sort(run.order);
  return run;
}

Order OrderOf(const TracedRun& run, const std::string& class_prefix) {
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = TraceReader::Open(run.trace);
  OrderOperation operation(class_prefix);
  EXPECT_EQ(reader.ok() ? Replay(**reader, operation).status() : reader.status(), absl::OkStatus());
  return operation.order();
}

testing::AssertionResult SameOrder(const Order& actual, const Order& expected) {
  constexpr ptrdiff_t kLinesBefore = 8;
  if (expected.empty()) return testing::AssertionFailure() << "no order to compare with";
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " threads, expected " << expected.size();
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    if (actual[i] == expected[i]) continue;
    const auto [ours, theirs] = std::ranges::mismatch(actual[i], expected[i]);
    const auto from = ours - std::min(kLinesBefore, ours - actual[i].begin());
    return testing::AssertionFailure()
           << "both have:\n"
           << absl::StrJoin(from, ours, "\n")
           << "\nand then the trace has: " << (ours == actual[i].end() ? "no more" : *ours)
           << "\nbut the oracle has: " << (theirs == expected[i].end() ? "no more" : *theirs);
  }
  return testing::AssertionSuccess();
}

}  // namespace startrail
