// Reads a section's counts of calls. Those of an era that is over lie in pages in the archive, as a
// long run has no end of methods.
#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "base/bounded_cache.h"
#include "tools/analyzer/model/class_archive.h"
#include "tools/analyzer/seek/seek_index.pb.h"

namespace startrail {

void MoveToPages(Section::Counts& calls, ClassArchive& archive);

class CallCounts {
 public:
  explicit CallCounts(ClassArchive& archive) : archive_(archive) {}

  // The methods must be sorted.
  uint64_t Sum(const Section::Counts& calls, std::span<const MethodId> methods);
  // The test must not call back.
  bool Any(const Section::Counts& calls, absl::FunctionRef<bool(MethodId)> test);

 private:
  static constexpr size_t kKeptPages = 1500;

  const Section::Counts& Load(const Section::Page& page);

  ClassArchive& archive_;
  BoundedCache<uint64_t, Section::Counts> kept_{kKeptPages};  // by offset
};

}  // namespace startrail
