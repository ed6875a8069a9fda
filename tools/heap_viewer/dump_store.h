// Keeps all the heap dumps of a trace on disk, so that any can be read again.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/container/trace.h"
#include "tools/heap/trace_dumps.h"
#include "tools/heap_viewer/block_file.h"

namespace startrail::viewer {

class DumpStore {
 public:
  explicit DumpStore(Schema schema);

  // Takes every record of the trace.
  void Add(const Record& record);

  const DumpList& list() const { return listing_.list(); }
  absl::StatusOr<std::unique_ptr<Dump>> Read(const DumpInfo& info);

 private:
  struct StoredRecord {
    const RecordType* type;
    BlockFile::Place place;
  };

  const Schema schema_;
  std::map<uint32_t, const RecordType*> types_;  // those of dumps, by id
  TraceDumps listing_;
  BlockFile file_;
  absl::Status stored_;
  std::map<uint64_t, std::vector<StoredRecord>> records_;
};

}  // namespace startrail::viewer
