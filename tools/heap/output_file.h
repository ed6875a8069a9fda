// A result file that appears whole or not at all, and never in place of a trace or a database.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace startrail {

class OutputFile {
 public:
  enum class Readers : bool { kOwnerOnly, kByUmask };

  // Links are followed. A device, a FIFO and "-", for stdout, are written to directly.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path,
                                                            Readers readers = Readers::kOwnerOnly);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Without Commit, what was at the path stays as it was.
  ~OutputFile();

  // The first failure sticks, and Commit reports it.
  void Write(std::string_view bytes);
  bool ok() const { return status_.ok(); }
  absl::Status Commit();
  // Whether the failure is only that a pipe's reader has seen enough.
  bool reader_left() const { return reader_left_; }
  // What a kill would leave behind. Empty, unless the file system has no nameless files.
  const std::string& temporary() const { return temporary_; }

 private:
  explicit OutputFile(std::string name) : name_(std::move(name)) {}
  void OpenBeside(const std::string& path, Readers readers);
  void Check(bool succeeded);

  const std::string name_;
  std::string target_;     // empty if written directly
  std::string temporary_;  // empty while the file has no name
  int descriptor_ = -1;
  absl::Status status_;
  bool reader_left_ = false;
};

}  // namespace startrail
