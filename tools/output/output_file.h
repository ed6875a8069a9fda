// A result file that appears whole or not at all, and never in place of a trace or a database.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

// The application_id of what `export sqlite` writes, in its only transaction.
inline constexpr int32_t kSqliteExportId = 0x53547278;

// Fails if the path names one of the inputs, a trace, whole or not, or an SQLite database other
// than an export that nobody has changed since.
absl::Status CheckReplaceable(const std::string& path, const std::vector<std::string>& inputs = {});

class OutputFile {
 public:
  enum class Readers : bool { kOwnerOnly, kByUmask };

  // Links are followed. A device, a FIFO and "-", for stdout, are written to directly.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path,
                                                            Readers readers = Readers::kOwnerOnly);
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
  FileDescriptor descriptor_;
  absl::Status status_;
  bool reader_left_ = false;
};

}  // namespace startrail
