#include "tools/reports/analysis.h"

#include "tools/analyzer/replay.h"
#include "tools/command/trace_argument.h"

namespace startrail {
namespace {

class Conclusion : public Operation {
 public:
  Conclusion(bool with_profile, Analysis::Conclude conclude)
      : with_profile_(with_profile), conclude_(std::move(conclude)) {}

  Needs needs() const override { return {.profile = with_profile_}; }
  bool AfterChunk(const Chunk& /*chunk*/) override { return with_profile_; }
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override {
    conclude_(trace, profile, coverage);
  }

 private:
  bool with_profile_;
  Analysis::Conclude conclude_;
};

}  // namespace

std::vector<Operation*> Analysis::operations() const {
  std::vector<Operation*> all;
  all.reserve(owned_.size());
  for (const std::unique_ptr<Operation>& operation : owned_) all.push_back(operation.get());
  return all;
}

int Analysis::Run(TraceReader& reader, const RunPart& part, Conclude conclude) {
  Use<Conclusion>(with_profile_, std::move(conclude));
  return ReplayAndWarn(reader, operations(), {.part = part});
}

void Analysis::Rehearse(TraceReader& reader, const RunPart& part) {
  Replay(reader, operations(), {.part = part}).IgnoreError();
}

}  // namespace startrail
