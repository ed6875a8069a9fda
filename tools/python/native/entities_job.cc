
#include "tools/analyzer/replay.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

class EntityOperation : public Operation {
 public:
  explicit EntityOperation(Outlet& outlet) : outlet_(outlet) {}

  Needs needs() const override { return {.observed = {"Method", "Class", "Thread"}}; }
  void Start(const TraceView& trace) override { program_ = &trace.program; }

  void Observe(ThreadId /*thread*/, const Record& record) override {
    if (record.type->kind != RecordKind::kEntity || record.values.empty()) return;
    const uint64_t id = record.values[0].number;
    Batch& batch = outlet_.batch();
    if (record.type->name == "Method") {
      batch.methods.emplace_back(MethodId{id}, program_->Method(MethodId{id}));
    } else if (record.type->name == "Class") {
      batch.classes.emplace_back(ClassId{id}, program_->Class(ClassId{id}));
    } else {
      // The rows so far must be read under the old name.
      if (!batch.cells.empty()) outlet_.Flush();
      batch.threads.emplace_back(ThreadId{id}, program_->Thread(ThreadId{id}));
    }
  }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& code) override {
    outlet_.Retire(code);
  }

  bool AfterChunk(const Chunk& /*chunk*/) override {
    outlet_.Flush();  // the trace may be live
    return !outlet_.cancelled();
  }

 private:
  Outlet& outlet_;
  const Program* program_ = nullptr;
};

}  // namespace

absl::StatusOr<Coverage> EntitiesJob(TraceReader& reader, Outlet& outlet) {
  EntityOperation entities(outlet);
  return Replay(reader, entities);
}

absl::StatusOr<Coverage> ReplayWithEntities(TraceReader& reader, const Filter& filter,
                                            Outlet& outlet, Operation& operation) {
  EntityOperation entities(outlet);
  return ReplayFiltered(reader, filter, {&entities, &operation});
}

}  // namespace startrail::python
