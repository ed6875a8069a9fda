// The events of `export gctrace`.
#include "tools/graph/gc_events.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

class GcEventsOperation : public Operation {
 public:
  GcEventsOperation(Outlet& outlet, bool with_calls) : outlet_(outlet), with_calls_(with_calls) {}

  Needs needs() const override { return {.operations = {graph_.get()}}; }
  bool AfterChunk(const Chunk& /*chunk*/) override {
    if (outlet_.cancelled()) graph_->Cancel();
    return false;
  }

  bool TakesRetired() const override { return true; }

  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    if (outlet_.cancelled()) return;
    status = GcEvents(*graph_).ForEach(with_calls_, [&](const GcEvent& event) {
      outlet_.AddRow({event.kind, event.thread, event.object, event.class_id, event.size,
                      event.length, event.place.method, event.place.offset, event.field,
                      event.old_target, event.target});
      return !outlet_.cancelled();
    });
  }

  absl::Status status;

 private:
  Outlet& outlet_;
  const bool with_calls_;
  std::unique_ptr<StoredGraph> graph_ = std::make_unique<StoredGraph>();
};

}  // namespace

absl::StatusOr<Coverage> GcEventsJob(TraceReader& reader, Outlet& outlet, bool with_calls) {
  if (absl::Status status = CheckGraph(reader.header().schema); !status.ok()) return status;
  GcEventsOperation operation(outlet, with_calls);
  absl::StatusOr<Coverage> coverage = ReplayWithEntities(reader, {}, outlet, operation);
  return operation.status.ok() ? coverage : operation.status;
}

}  // namespace startrail::python
