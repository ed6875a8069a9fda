// What a user names as the source of heap dumps: a trace in any of its forms, or an HPROF file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/trace_reader.h"
#include "tools/analyzer/model/space.h"
#include "tools/heap/allocation_sites.h"
#include "tools/heap/dump.h"
#include "tools/heap/hprof_reader.h"
#include "tools/heap/trace_dumps.h"

namespace startrail {

class HeapInput {
 public:
  struct Request {
    std::set<uint64_t> dumps;  // as DumpList::Choose takes them
    bool sites = false;
    ReadOptions read = {};
    // Hears of each pattern of the spec, such as a dump method, that matched nothing.
    std::function<void(std::string_view)> on_unmatched = {};
    bool site_lines = false;
    bool sites_are_optional = false;  // an input without them is no error
    // With a rule, the library's objects go to the application's site that asked for them.
    std::optional<SpaceRule> blame = {};
  };

  // Reads the input to its end. What is cut or damaged, now or in later calls, adds to `problems`.
  static absl::StatusOr<HeapInput> Open(const std::string& name, const Request& request,
                                        std::vector<std::string>& problems);

  bool is_hprof() const { return hprof_.has_value(); }
  absl::StatusOr<std::vector<DumpInfo>> List() const;
  absl::StatusOr<DumpInfo> Choose(uint64_t wanted) const;
  absl::StatusOr<std::unique_ptr<Dump>> Take(const DumpInfo& info);
  // Null unless requested.
  AllocationSites* sites() { return sites_ ? &*sites_ : nullptr; }
  uint64_t start_unix_nanos() const { return start_unix_nanos_; }

 private:
  absl::Status ReadTrace(const Request& request);
  absl::Status ReadHprof(const Request& request);
  const DumpList& list() const { return hprof_ ? hprof_->list() : dumps_->list(); }

  std::string name_;
  std::vector<std::string>* problems_ = nullptr;
  std::optional<TraceDumps> dumps_;  // one of these two is set
  std::optional<HprofFile> hprof_;
  std::optional<AllocationSites> sites_;
  uint64_t start_unix_nanos_ = 0;
};

}  // namespace startrail
