#include "tools/analyses/thrown_exceptions.h"

#include <algorithm>

#include "tools/analyzer/model/throws.h"
#include "tools/analyzer/model/values.h"

namespace startrail {
namespace {

// The agent knows a rethrow only of a thread's latest 16.
constexpr size_t kOpenExceptions = 16;

Site SiteOfRecord(const Record& record) {
  return {MethodId{record.Get("method_id").number},
          static_cast<uint16_t>(record.Get("offset").number)};
}

}  // namespace

Needs ThrownExceptions::needs() const {
  return {.observed = {kThrowRecord, "ExceptionCatch", kMessageRecord}};
}

void ThrownExceptions::Observe(ThreadId thread, const Record& record) {
  std::deque<Open>& open = open_[thread];
  const uint64_t id = record.Get("exception_id").number;
  if (record.type->name == kThrowRecord && IsNewThrow(trace_->program, record)) {
    open.push_back({id,
                    {ClassId{record.Get("class_id").number}, SiteOfRecord(record), {}},
                    {},
                    record.values.data()});
    return;
  }
  const auto latest = std::find_if(open.rbegin(), open.rend(), [&](const Open& exception) {
    return exception.id == id || record.type->name == kMessageRecord;
  });
  if (latest == open.rend()) return;
  if (record.type->name != kMessageRecord) {
    std::get<2>(latest->key) = record.type->name == kThrowRecord ? Site() : SiteOfRecord(record);
  } else if (!latest->first.message) {
    latest->first.message = record.Get("values").bytes;
  }
}

bool ThrownExceptions::AfterChunk(const Chunk& chunk) {
  if (trace_->part != nullptr && !trace_->part->Has(chunk.thread)) return true;
  std::deque<Open>& open = open_[chunk.thread];
  auto next = std::ranges::find_if(open, [](const Open& known) { return known.record != nullptr; });
  bool ends = false;
  ForEachRecord(&chunk, [&](const Record& record) {
    ends |= record.type->name == "ThreadEnd";
    if (record.type->name != kThrowRecord || !IsNewThrow(trace_->program, record)) return;
    const ClassId class_id{record.Get("class_id").number};
    if (std::exchange(latest_class_, class_id) != class_id || snapshot_ == nullptr)
      snapshot_ = std::make_shared<const std::map<ClassId, uint64_t>>(counts_);
    const First first{++throws_, snapshot_, ++counts_[class_id], {}};
    if (next == open.end() || next->record != record.values.data()) return;
    next->first = {first.order, first.earlier, first.number, std::move(next->first.message)};
    (next++)->record = nullptr;
  });
  for (; open.size() > (ends ? 0 : kOpenExceptions); open.pop_front()) Close(open.front());
  if (open.empty()) open_.erase(chunk.thread);
  return true;
}

void ThrownExceptions::AddWantedClasses(const Program& program,
                                        absl::flat_hash_set<ClassId>& wanted) const {
  // The number of a later throw counts those of its subclasses.
  for (const auto& [class_id, count] : counts_) wanted.insert(class_id);
  for (const auto& [thread, open] : open_) {
    for (const Open& exception : open) {
      const auto& [class_id, thrown, caught] = exception.key;
      wanted.insert(
          {program.Method(thrown.method).class_id, program.Method(caught.method).class_id});
    }
  }
}

void ThrownExceptions::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                              const Coverage& /*coverage*/) {
  for (const auto& [thread, open] : std::exchange(open_, {})) {
    for (const Open& exception : open) Close(exception);
  }
}

void ThrownExceptions::Close(const Open& exception) {
  Group& group = groups_[exception.key];
  ++group.count;
  if (exception.first.order < group.first.order) group.first = exception.first;
}

}  // namespace startrail
