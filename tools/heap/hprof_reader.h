// Reads the dumps of an HPROF file from HotSpot, the old hprof agent or Android.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/heap/dump.h"
#include "tools/heap/dump_list.h"
#include "tools/heap/hprof_outline.h"

namespace startrail {

// Whether `path` is a regular file that starts as HPROF does, gzipped or not.
bool IsHprofFile(const std::string& path);

class HprofFile {
 public:
  // A cut or damaged file gives what comes before the fault, and adds to `problems`.
  static absl::StatusOr<HprofFile> Open(const std::string& path,
                                        std::vector<std::string>& problems);

  const DumpList& list() const { return list_; }
  absl::StatusOr<std::unique_ptr<Dump>> Read(const DumpInfo& info) const;

 private:
  std::string path_;
  size_t id_size_ = 0;
  bool is_android_ = false;
  DumpList list_;
  std::vector<HprofOutline> outlines_;
};

}  // namespace startrail
