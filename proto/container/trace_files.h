// The files of an opened trace as they were then, so that they can be read again.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/container/trace_input.h"

namespace startrail {

class TraceFiles {
 public:
  // With `save_stream`, it makes a stream among the sources copy itself to a temporary file.
  TraceFiles(TraceInput& input, bool save_stream);

  // In stored bytes; 0 for a stream.
  uint64_t size() const { return size_; }
  std::optional<TraceIdentity> Identity(uint64_t trace_id) const;
  // Says that a reader has come to the end, so that the copy of a stream is whole.
  void NoteEnd() {
    if (copying_) copying_ = false;  // only the first reader writes, so others may run at once
  }
  absl::StatusOr<TraceInput> OpenAt(const ReadPosition& position) const;

 private:
  struct File {
    std::string name;
    FileDescriptor descriptor;  // keeps a single file readable after it is renamed or removed
    struct stat status = {};
  };

  void SaveStream(TraceInput::Source& source, File& file);

  std::vector<File> files_;
  std::string path_;
  std::string split_path_;
  uint64_t size_ = 0;
  bool copying_ = false;
  absl::Status failure_;  // why there is no going back
  std::shared_ptr<std::atomic<int>> write_error_ = std::make_shared<std::atomic<int>>();
};

absl::Status TraceChanged(const std::string& name);

}  // namespace startrail
