#include "tools/heap/heap_input.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "tools/heap/hprof_reader.h"

namespace startrail {

absl::StatusOr<HeapInput> HeapInput::Open(const std::string& name, const Request& request,
                                          std::vector<std::string>& problems) {
  HeapInput input;
  input.name_ = name;
  input.problems_ = &problems;
  if (!IsHprofFile(name)) {
    if (absl::Status status = input.ReadTrace(request); !status.ok()) return status;
  } else if (request.sites) {
    return absl::FailedPreconditionError(
        name +
        " is an HPROF file, which does not say where objects were allocated; trace the "
        "program with spec=lifetimes and heapdump=");
  }
  return input;
}

absl::Status HeapInput::ReadTrace(const Request& request) {
  const absl::StatusOr<std::unique_ptr<TraceReader>> opened =
      TraceReader::Open(name_, request.read);
  if (!opened.ok()) return opened.status();
  TraceReader& reader = **opened;
  start_unix_nanos_ = reader.header().start_unix_nanos;
  TraceDumps& dumps = dumps_.emplace(reader.header().schema, request.dumps);
  if (request.sites) {
    absl::StatusOr<AllocationSites> sites = AllocationSites::For(reader.header().schema);
    if (!sites.ok()) return sites.status();
    sites_ = *std::move(sites);
  }
  while (const TraceItem* item = reader.Next()) {
    const Chunk* chunk = std::get_if<Chunk>(item);
    if (chunk == nullptr) continue;
    for (const Entry& entry : chunk->entries) {
      if (entry.record.type == nullptr) continue;
      dumps.Add(entry.record);
      if (sites_) sites_->Add(entry.record);
    }
  }
  const std::vector<std::string>& found = reader.summary().problems;
  problems_->insert(problems_->end(), found.begin(), found.end());
  const absl::StatusOr<DumpInfo> last = dumps.Choose(TraceDumps::kLast);
  if (last.ok() && request.dumps.contains(TraceDumps::kLast) &&
      last->number != dumps.list().rbegin()->first) {
    problems_->push_back(absl::StrCat("heap dump ", dumps.list().rbegin()->first,
                                      " is incomplete, so this is dump ", last->number));
  }
  return absl::OkStatus();
}

std::vector<DumpInfo> HeapInput::List() const {
  std::vector<DumpInfo> list;
  if (!dumps_) return list;
  for (const auto& [number, info] : dumps_->list()) list.push_back(info);
  return list;
}

absl::StatusOr<DumpInfo> HeapInput::Choose(uint64_t wanted) const {
  if (dumps_) return dumps_->Choose(wanted);
  if (wanted != 1 && wanted != TraceDumps::kFirst && wanted != TraceDumps::kLast) {
    return absl::NotFoundError(name_ + " is an HPROF file, which holds one dump");
  }
  return DumpInfo{.number = 1, .trigger = "", .complete = true};
}

absl::StatusOr<std::unique_ptr<Dump>> HeapInput::Take(const DumpInfo& info) {
  if (!dumps_) return OpenHprof(name_, *problems_);
  if (!info.complete) {
    problems_->push_back(absl::StrCat("heap dump ", info.number,
                                      " is incomplete: it lacks its roots, and may lack objects"));
  }
  return dumps_->Take(info);
}

}  // namespace startrail
