// Gathers the heap dumps of a trace as it is read, and keeps those that are asked for.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "proto/trace.h"
#include "tools/heap/dump.h"
#include "tools/heap/spool.h"

namespace startrail {

struct DumpInfo {
  uint64_t number = 0;  // from 1
  std::string trigger;
  uint64_t time = 0;  // nanoseconds since the trace started
  bool has_values = false;
  bool complete = false;
  uint64_t objects = 0;  // these two are known only if it is complete
  uint64_t bytes = 0;
};

class TraceDumps {
 public:
  // These stand for the first and last complete dump, or incomplete one if there is no other.
  static constexpr uint64_t kLast = 0;
  static constexpr uint64_t kFirst = ~uint64_t{0};

  TraceDumps(const Schema& schema, std::set<uint64_t> wanted);

  // Takes every record of the trace.
  void Add(const Record& record);

  // By number. Has every dump whose start was read.
  const std::map<uint64_t, DumpInfo>& list() const { return list_; }
  absl::StatusOr<DumpInfo> Choose(uint64_t wanted) const;
  // Hands over a chosen dump, once. An incomplete one has the objects up to its first fault, and
  // the names of classes, but no roots.
  absl::StatusOr<std::unique_ptr<Dump>> Take(const DumpInfo& info);

 private:
  struct Contents {
    std::string class_names;
    Spool objects;
    std::string outline;
  };
  class SpooledDump;

  void Start(const Record& record);
  void AddPiece(const Record& record);
  void End(const Record& record);
  void DropUnwanted();

  const RecordType* start_type_;
  const RecordType* piece_type_;
  const RecordType* end_type_;
  std::set<uint64_t> wanted_;
  std::map<uint64_t, DumpInfo> list_;
  std::map<uint64_t, Contents> kept_;
  std::optional<uint64_t> current_;  // the dump that is being read, while no piece is missing
  uint64_t pieces_ = 0;
  uint64_t first_complete_ = 0;
  uint64_t last_complete_ = 0;
  bool saw_pieces_ = false;
};

}  // namespace startrail
