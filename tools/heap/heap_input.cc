#include "tools/heap/heap_input.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tools/analyses/allocation_reader.h"
#include "tools/analyses/app_frames.h"
#include "tools/analyzer/replay.h"
#include "tools/analyzer/replay/spec_matches.h"

namespace startrail {
namespace {

class Totals final : public ObjectVisitor {
 public:
  explicit Totals(DumpInfo& info) : info_(info) {}

  absl::Status Add(Dump& dump) {
    for (const HeapClass& type : dump.outline().classes) OnObject({.size = type.size});
    return dump.Visit(*this);
  }

  void OnObject(const HeapObject& object) override {
    ++info_.objects;
    info_.bytes += object.size;
  }
  void OnReference(uint32_t /*slot*/, ObjectId /*target*/) override {}

 private:
  DumpInfo& info_;
};

// Reads the dumps and the sites while it follows the stacks.
class BlamedSites : public Operation {
 public:
  BlamedSites(SpaceRule spaces, TraceDumps& dumps, AllocationSites& sites)
      : spaces_(std::move(spaces)), dumps_(dumps), sites_(sites) {}

  Needs needs() const override { return {.flow = true, .flow_calls = 0}; }
  void Start(const TraceView& trace) override {
    app_.emplace(trace.program, spaces_);
    allocations_.emplace(trace);
  }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) override {
    return std::make_unique<RecordsWithStack>(decoder, [this](const Record& record,
                                                              std::span<const Frame> stack) {
      dumps_.Add(record);
      if (!allocations_->IsAllocation(record)) return sites_.Add(record);
      sites_.AddAt(record, app_->Blame(allocations_->Read(record, MethodId::kNone).site, stack));
    });
  }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    app_->ForgetIds();
    allocations_->ForgetIds();
  }

 private:
  const SpaceRule spaces_;
  TraceDumps& dumps_;
  AllocationSites& sites_;
  std::optional<AppFrames> app_;
  std::optional<AllocationReader> allocations_;
};

}  // namespace

absl::StatusOr<HeapInput> HeapInput::Open(const std::string& name, const Request& request,
                                          std::vector<std::string>& problems) {
  HeapInput input;
  input.name_ = name;
  input.problems_ = &problems;
  const absl::Status status =
      IsHprofFile(name) ? input.ReadHprof(request) : input.ReadTrace(request);
  if (!status.ok()) return status;
  const absl::StatusOr<DumpInfo> last = input.Choose(DumpList::kLast);
  const uint64_t latest = last.ok() ? input.list().all().rbegin()->first : 0;
  if (last.ok() && request.dumps.contains(DumpList::kLast) && last->number != latest) {
    problems.push_back(
        absl::StrCat("heap dump ", latest, " is incomplete, so this is dump ", last->number));
  }
  return input;
}

absl::Status HeapInput::ReadHprof(const Request& request) {
  if (request.sites && !request.sites_are_optional) {
    return absl::FailedPreconditionError(
        name_ +
        " is an HPROF file, which does not say where objects were allocated; trace the "
        "program with spec=lifetimes and heapdump=");
  }
  absl::StatusOr<HprofFile> file = HprofFile::Open(name_, *problems_);
  if (!file.ok()) return file.status();
  hprof_ = *std::move(file);
  return absl::OkStatus();
}

absl::Status HeapInput::ReadTrace(const Request& request) {
  const absl::StatusOr<std::unique_ptr<TraceReader>> opened =
      TraceReader::Open(name_, request.read);
  if (!opened.ok()) return opened.status();
  TraceReader& reader = **opened;
  start_unix_nanos_ = reader.header().start_unix_nanos;
  TraceDumps& dumps = dumps_.emplace(reader.header().schema, request.dumps);
  if (request.sites) {
    absl::StatusOr<AllocationSites> sites =
        AllocationSites::For(reader.header().schema, request.site_lines);
    if (!sites.ok() && !request.sites_are_optional) return sites.status();
    if (sites.ok()) sites_ = *std::move(sites);
  }
  if (sites_ && request.blame) {
    if (absl::Status status = CheckBlame(reader.header().schema); !status.ok()) return status;
    BlamedSites blamed(*request.blame, dumps, *sites_);
    const absl::StatusOr<Coverage> coverage = Replay(reader, blamed);
    if (!coverage.ok()) return coverage.status();
    if (request.on_unmatched) std::ranges::for_each(coverage->unmatched, request.on_unmatched);
    problems_->insert(problems_->end(), coverage->problems.begin(), coverage->problems.end());
    return absl::OkStatus();
  }
  ClassesWithoutFlow classes(/*recalls=*/false);
  while (const TraceItem* item = reader.Next()) {
    ForEachRecord(std::get_if<Chunk>(item), [&](const Record& record) {
      dumps.Add(record);
      if (sites_) sites_->Add(record);
      classes.Apply(record);
    });
  }
  if (request.on_unmatched && !reader.summary().partial) {
    Coverage coverage;
    MatchSpec({reader.header(), classes.program(), reader.summary()}, coverage);
    std::ranges::for_each(coverage.unmatched, request.on_unmatched);
  }
  const std::vector<std::string>& found = reader.summary().problems;
  problems_->insert(problems_->end(), found.begin(), found.end());
  return absl::OkStatus();
}

absl::StatusOr<std::vector<DumpInfo>> HeapInput::List() const {
  std::vector<DumpInfo> dumps;
  for (const auto& [number, info] : list().all()) {
    dumps.push_back(info);
    if (!hprof_ || !info.complete) continue;
    const absl::StatusOr<std::unique_ptr<Dump>> dump = hprof_->Read(info);
    const absl::Status status = dump.ok() ? Totals(dumps.back()).Add(**dump) : dump.status();
    if (!status.ok()) return status;
  }
  return dumps;
}

absl::StatusOr<DumpInfo> HeapInput::Choose(uint64_t wanted) const {
  return hprof_ ? hprof_->list().Choose(wanted, name_) : dumps_->Choose(wanted, name_);
}

absl::StatusOr<std::unique_ptr<Dump>> HeapInput::Take(const DumpInfo& info) {
  if (hprof_) return hprof_->Read(info);
  if (!info.complete) {
    problems_->push_back(absl::StrCat("heap dump ", info.number,
                                      " is incomplete: it lacks its roots, and may lack objects"));
  }
  return dumps_->Read(info);
}

}  // namespace startrail
