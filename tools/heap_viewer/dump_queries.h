// Answers the page's questions about the dumps of a trace or an HPROF file, one dump at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/allocation_sites.h"
#include "tools/heap/dump.h"
#include "tools/heap/dump_list.h"
#include "tools/heap/retention.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

// Any thread may ask. page/src/heap/state.ts has the shapes of the answers.
class DumpQueries {
 public:
  using Reader = std::function<absl::StatusOr<std::unique_ptr<Dump>>(const DumpInfo&)>;

  // `sites` is null if the input does not say where objects were allocated.
  DumpQueries(DumpList list, Reader read, std::shared_ptr<AllocationSites> sites = nullptr)
      : list_(std::move(list)), read_(std::move(read)), sites_(std::move(sites)) {}

  bool empty() const { return list_.all().empty(); }
  std::vector<JsonObject> List() const;
  absl::StatusOr<JsonObject> Classes(uint64_t dump);
  // The children of an object in the dominator tree, or of its root if the id is empty.
  absl::StatusOr<JsonObject> Dominated(uint64_t dump, const std::string& id, uint64_t limit);
  // From a root to an object, or to most of a class.
  absl::StatusOr<JsonObject> PathTo(uint64_t dump, const std::string& target);
  // With their growth since the first dump, if this is a later one.
  absl::StatusOr<JsonObject> Suspects(uint64_t dump);
  absl::StatusOr<JsonObject> Fields(uint64_t dump, const std::string& id);

 private:
  struct Analysis {
    uint64_t number = 0;
    std::unique_ptr<Dump> dump;
    HeapGraph graph;
    std::optional<JsonObject> classes = {};
    std::optional<Retention> retention = {};
  };

  absl::Status Analyse(uint64_t dump);

  const DumpList list_;
  const Reader read_;
  const std::shared_ptr<AllocationSites> sites_;
  std::mutex mutex_;
  std::unique_ptr<Analysis> analysis_;
};

}  // namespace startrail::viewer
