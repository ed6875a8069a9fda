// Where each object was allocated, from the ObjectAlloc events of a trace.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "base/temporary_file.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/replay/retired_classes.h"
#include "tools/table/table.h"

namespace startrail {

// Events go to a temporary file, as a run may allocate far more than any dump of it holds.
class AllocationSites {
 public:
  // Fails, naming the spec line to add, if the events lack ids or sites.
  // `with_lines`: a site has its file and line too.
  static absl::StatusOr<AllocationSites> For(const Schema& schema, bool with_lines = false);

  // Takes every record of the trace.
  void Add(const Record& record);
  // In place of that, for an allocation that is to count at another site.
  void AddAt(const Record& allocation, Site place);
  // The number of each id's site, or 0 if its allocation was not recorded. Skips the first id.
  absl::StatusOr<std::vector<uint32_t>> SitesOf(std::span<const ObjectId> ids);
  std::vector<std::string> columns() const;
  // All empty for what the JVM or native code made.
  TableRow Describe(uint32_t site) const;

 private:
  using MethodAndOffset = std::pair<uint64_t, uint64_t>;

  const RecordType* allocation_type_ = nullptr;
  size_t id_field_ = 0;
  size_t method_field_ = 0;
  size_t offset_field_ = 0;
  bool with_lines_ = false;
  std::unique_ptr<ClassesWithoutFlow> classes_ =
      std::make_unique<ClassesWithoutFlow>(/*recalls=*/true);
  // Those that SitesOf has given.
  absl::flat_hash_map<MethodAndOffset, uint32_t> site_numbers_;
  std::vector<MethodAndOffset> sites_;
  std::string block_;  // varints: an id, and the method and offset of its site
  Spool spool_;
};

}  // namespace startrail
