// Temporary files and folders. All are for their owner only.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

// TMPDIR, or else /tmp.
std::string TemporaryFolder();

struct NamedFile {
  std::string path;
  FileDescriptor descriptor;
};

// The caller removes it.
absl::StatusOr<NamedFile> CreateNamedFile(const std::string& folder = TemporaryFolder(),
                                          const std::string& extension = "");

// Keeps blocks of bytes in a file without a name, which not even a kill leaves behind. One thread
// may append, while any read what was appended before.
class TemporaryFile {
 public:
  struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  enum class Storage : uint8_t { kPlain, kLightlyCompressed, kCompressed };
  // What becomes of the blocks from the first that cannot be written.
  enum class OnFailure : uint8_t { kRefuse, kKeepInMemory };

  explicit TemporaryFile(Storage storage = Storage::kPlain,
                         OnFailure on_failure = OnFailure::kRefuse)
      : storage_(storage), on_failure_(on_failure) {}
  // Only reads, from a file that has at `copy` what ForEachPiece gave.
  TemporaryFile(Storage storage, FileDescriptor file, Extent copy)
      : storage_(storage), file_(std::move(file)), start_(copy.offset), size_(copy.size) {}

  absl::StatusOr<Extent> Append(std::string_view block);
  absl::StatusOr<std::string> Read(Extent extent) const;
  // Gives the appending thread all bytes as they are stored. False if that fails, or `take` does.
  bool ForEachPiece(const std::function<bool(std::string_view)>& take) const;

 private:
  absl::Status Write(std::string_view bytes);
  absl::StatusOr<std::string> ReadStored(Extent extent) const;

  Storage storage_;
  OnFailure on_failure_ = OnFailure::kRefuse;
  FileDescriptor file_;  // made by the first Append
  uint64_t start_ = 0;
  uint64_t size_ = 0;
  absl::Status status_;
  mutable std::mutex mutex_;                   // guards what follows
  std::map<uint64_t, std::string> unwritten_;  // by offset
};

// A series of blocks in a temporary file, so that input which comes once, as from a pipe, can be
// read several times without being held in memory. Spools may share a file.
class Spool {
 public:
  Spool() = default;
  explicit Spool(std::shared_ptr<TemporaryFile> file) : file_(std::move(file)) {}

  // A failure is reported by ForEach.
  void Append(std::string_view block);
  // Stops at the first block that `read` fails on.
  absl::Status ForEach(const std::function<absl::Status(std::string_view block)>& read) const;

 private:
  std::shared_ptr<TemporaryFile> file_ = std::make_shared<TemporaryFile>();
  std::vector<TemporaryFile::Extent> blocks_;
  absl::Status status_;
};

// It is removed with all that is in it.
class PrivateFolder {
 public:
  PrivateFolder() = default;
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  absl::Status Create(const std::string& parent);
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace startrail
