#include "agent/filter/site_counts.h"

#include <algorithm>
#include <string>

#include "proto/flow/path_counts.h"

namespace startrail {
namespace {

std::string ListOf(const absl::flat_hash_map<std::pair<Token, uint32_t>, uint64_t>& counts) {
  std::vector<PathCount> rows;
  rows.reserve(counts.size());
  for (const auto& [path, count] : counts) rows.push_back({path.first, path.second, count});
  std::ranges::sort(rows, {}, [](const PathCount& row) { return std::pair(row.token, row.skip); });
  return EncodePathCounts(rows);
}

}  // namespace

void SiteCounts::SwitchTo(ThreadId thread) {
  if (thread == thread_) return;
  PutRunsAside();
  thread_ = thread;
  own_ = nullptr;
}

void SiteCounts::AddPartialPath(Token token, uint32_t skip) {
  if (has_paths_) ++Own().paths[{token, skip}];
}

void SiteCounts::AddException(Token token) {
  if (has_paths_) ++Own().exceptions[{token, 0}];
}

void SiteCounts::AddObjects(MethodId method, uint64_t offset, ClassId class_id, uint64_t size,
                            uint64_t count) {
  if (has_objects_) Own().objects[{method, offset, class_id, size}] += count;
}

std::vector<ThreadId> SiteCounts::Threads() {
  PutRunsAside();
  std::vector<ThreadId> ids;
  ids.reserve(threads_.size());
  for (const auto& [id, counts] : threads_) ids.push_back(id);
  return ids;
}

void SiteCounts::Write(EntryList& entries, size_t position) {
  PutRunsAside();
  own_ = nullptr;
  const auto taken = threads_.extract(thread_);
  if (taken.empty()) return;
  const ThreadCounts& counts = taken.mapped();
  if (!counts.paths.empty() || !counts.exceptions.empty()) {
    encoder_.Add(entries, position, RecordId::kPathCounts,
                 {ListOf(counts.paths), ListOf(counts.exceptions)});
  }
  for (const auto& [key, count] : std::map(counts.objects.begin(), counts.objects.end())) {
    const auto [method, offset, class_id, size] = key;
    encoder_.Add(entries, position, RecordId::kAllocationCounts,
                 {class_id, size, count, method, offset});
  }
}

SiteCounts::ThreadCounts& SiteCounts::Own() {
  if (own_ == nullptr) own_ = &threads_[thread_];
  return *own_;
}

void SiteCounts::PutRunsAside() {
  for (const Token token : used_) Own().paths[{token, 0}] += std::exchange(runs_[token], 0);
  used_.clear();
}

}  // namespace startrail
