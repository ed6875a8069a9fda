#include "tools/analyzer/seek/call_counts.h"

#include <algorithm>

namespace startrail {
namespace {

// A name mostly needs one page of each section.
constexpr int kMethodsInPage = 256;

// Either list may be by far the longer, so each skips ahead in the other.
uint64_t SumOf(const Section::Counts& calls, std::span<const MethodId> methods) {
  const std::span ids(calls.ids().data(), std::min(calls.ids_size(), calls.counts_size()));
  uint64_t sum = 0;
  auto id = ids.begin();
  for (auto method = methods.begin(); method != methods.end();) {
    id = std::lower_bound(id, ids.end(), static_cast<uint64_t>(*method));
    if (id == ids.end()) break;
    method = std::lower_bound(method, methods.end(), MethodId{*id});
    if (method != methods.end() && *method == MethodId{*id})
      sum += calls.counts(static_cast<int>(id++ - ids.begin()));
  }
  return sum;
}

}  // namespace

void MoveToPages(Section::Counts& calls, ClassArchive& archive) {
  Section::Counts all;
  all.Swap(&calls);
  calls.set_thread(all.thread());
  for (int first = 0; first < all.ids_size(); first += kMethodsInPage) {
    const int end = std::min(first + kMethodsInPage, all.ids_size());
    Section::Counts part;
    part.mutable_ids()->Add(all.ids().begin() + first, all.ids().begin() + end);
    part.mutable_counts()->Add(all.counts().begin() + first, all.counts().begin() + end);
    const TemporaryFile::Extent extent = archive.Append(part.SerializeAsString());
    Section::Page& page = *calls.add_pages();
    page.set_first_id(all.ids(first));
    page.set_last_id(all.ids(end - 1));
    page.set_offset(extent.offset);
    page.set_size(extent.size);
  }
}

const Section::Counts& CallCounts::Load(const Section::Page& page) {
  return kept_.Get(page.offset(), [&](uint64_t offset) {
    Section::Counts calls;
    calls.ParseFromString(archive_.Read({offset, page.size()}));
    return calls;
  });
}

uint64_t CallCounts::Sum(const Section::Counts& calls, std::span<const MethodId> methods) {
  uint64_t sum = SumOf(calls, methods);
  for (const Section::Page& page : calls.pages()) {
    const auto method = std::ranges::lower_bound(methods, MethodId{page.first_id()});
    if (method != methods.end() && *method <= MethodId{page.last_id()})
      sum += SumOf(Load(page), methods);
  }
  return sum;
}

bool CallCounts::Any(const Section::Counts& calls, absl::FunctionRef<bool(MethodId)> test) {
  const auto has_one = [&](const Section::Counts& part) {
    return std::ranges::any_of(part.ids(), [&](uint64_t id) { return test(MethodId{id}); });
  };
  return has_one(calls) || std::ranges::any_of(calls.pages(), [&](const Section::Page& page) {
           return has_one(Load(page));
         });
}

}  // namespace startrail
