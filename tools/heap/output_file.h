// A result file that appears whole or not at all, for its owner only.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace startrail {

class OutputFile {
 public:
  // Links are followed. A device, a FIFO and "-", for stdout, are written to directly.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Without Commit, what was at the path stays as it was.
  ~OutputFile();

  // The first failure sticks, and Commit reports it.
  void Write(std::string_view bytes);
  bool ok() const { return status_.ok(); }
  absl::Status Commit();

 private:
  explicit OutputFile(std::string name) : name_(std::move(name)) {}
  void OpenBeside(const std::string& path);
  void Check(bool succeeded);

  const std::string name_;
  std::string target_;     // empty if written directly
  std::string temporary_;  // empty while the file has no name
  int descriptor_ = -1;
  absl::Status status_;
};

}  // namespace startrail
