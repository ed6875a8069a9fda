// Keeps a trace's heap dumps on disk, and analyses the one that the page asks about.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/trace.h"
#include "tools/heap/trace_dumps.h"
#include "tools/viewer/heap/block_file.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

// After the last Add, any thread may ask. page/src/heap/state.ts has the shapes of the answers.
class DumpShelf {
 public:
  explicit DumpShelf(Schema schema);
  ~DumpShelf();

  // Takes every record of the trace.
  void Add(const Record& record);

  bool empty() const { return listing_.list().empty(); }
  std::vector<JsonObject> List() const;
  absl::StatusOr<JsonObject> Classes(uint64_t dump);
  // The children of an object in the dominator tree, or of its root if the id is empty.
  absl::StatusOr<JsonObject> Dominated(uint64_t dump, const std::string& id, uint64_t limit);
  // From a root to an object, or to the nearest instance of a class.
  absl::StatusOr<JsonObject> PathTo(uint64_t dump, const std::string& target);

 private:
  struct StoredRecord {
    const RecordType* type;
    BlockFile::Place place;
  };
  struct Analysis;

  absl::Status Analyse(uint64_t dump);

  const Schema schema_;
  std::map<uint32_t, const RecordType*> types_;  // those of dumps, by id
  TraceDumps listing_;
  BlockFile file_;
  absl::Status stored_;
  std::map<uint64_t, std::vector<StoredRecord>> records_;

  std::mutex mutex_;
  std::unique_ptr<Analysis> analysis_;
};

}  // namespace startrail::viewer
