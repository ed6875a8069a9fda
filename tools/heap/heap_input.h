// What a user names as the source of heap dumps: a trace in any of its forms, or an HPROF file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/trace_reader.h"
#include "tools/heap/allocation_sites.h"
#include "tools/heap/dump.h"
#include "tools/heap/trace_dumps.h"

namespace startrail {

class HeapInput {
 public:
  struct Request {
    std::set<uint64_t> dumps;  // numbers, TraceDumps::kFirst or kLast
    bool sites = false;
    ReadOptions read = {};
  };

  // Reads a trace to its end. What is cut or damaged, now or in later calls, adds to `problems`.
  static absl::StatusOr<HeapInput> Open(const std::string& name, const Request& request,
                                        std::vector<std::string>& problems);

  bool is_hprof() const { return !dumps_; }
  std::vector<DumpInfo> List() const;
  absl::StatusOr<DumpInfo> Choose(uint64_t wanted) const;
  // At most once for each dump.
  absl::StatusOr<std::unique_ptr<Dump>> Take(const DumpInfo& info);
  // Null unless requested.
  AllocationSites* sites() { return sites_ ? &*sites_ : nullptr; }
  uint64_t start_unix_nanos() const { return start_unix_nanos_; }

 private:
  absl::Status ReadTrace(const Request& request);

  std::string name_;
  std::vector<std::string>* problems_ = nullptr;
  std::optional<TraceDumps> dumps_;
  std::optional<AllocationSites> sites_;
  uint64_t start_unix_nanos_ = 0;
};

}  // namespace startrail
