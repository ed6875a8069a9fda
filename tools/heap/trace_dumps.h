// Gathers the heap dumps of a trace as it is read, and keeps those that are asked for.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "base/temporary_file.h"
#include "proto/container/trace.h"
#include "proto/heap/heap_codec.h"
#include "tools/heap/dump.h"
#include "tools/heap/dump_list.h"

namespace startrail {

class TraceDumps {
 public:
  // `wanted` has choices, as DumpList::Choose takes them.
  TraceDumps(const Schema& schema, std::set<uint64_t> wanted);
  // Keeps them all, compressed.
  explicit TraceDumps(const Schema& schema);

  // Takes every record of the trace.
  void Add(const Record& record);

  // Has every dump whose start was read.
  const DumpList& list() const { return list_; }
  absl::StatusOr<DumpInfo> Choose(uint64_t wanted, const std::string& holder = "the trace") const;
  // Reads a dump that was kept. An incomplete one has the objects up to its first fault, and
  // the names of classes, but no roots.
  absl::StatusOr<std::unique_ptr<Dump>> Read(const DumpInfo& info) const;

 private:
  using Contents = std::map<HeapSection, Spool>;
  class SpooledDump;

  void Start(const Record& record);
  void AddPiece(const Record& record);
  void End(const Record& record);
  void DropUnwanted();

  const RecordType* start_type_;
  const RecordType* piece_type_;
  const RecordType* end_type_;
  std::set<uint64_t> wanted_;
  std::shared_ptr<TemporaryFile> file_of_all_;  // otherwise a dump that is dropped frees its own
  DumpList list_;
  std::map<uint64_t, Contents> kept_;
  std::optional<uint64_t> current_;  // the dump that is being read, while no piece is missing
  uint64_t pieces_ = 0;
  bool saw_pieces_ = false;
};

}  // namespace startrail
