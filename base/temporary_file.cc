#include "base/temporary_file.h"

#include <fcntl.h>
#include <zstd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/files.h"

namespace startrail {
namespace {

absl::Status TemporaryFileError(int error, const std::string& folder = TemporaryFolder()) {
  return SystemError("cannot use a temporary file in " + folder + " (TMPDIR names another folder)",
                     error);
}

}  // namespace

std::string TemporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

absl::StatusOr<NamedFile> CreateNamedFile(const std::string& folder, const std::string& extension) {
  std::string path = folder + "/startrail-XXXXXX" + extension;
  FileDescriptor file(mkostemps(path.data(), static_cast<int>(extension.size()), O_CLOEXEC));
  if (!file.valid()) return TemporaryFileError(errno, folder);
  return NamedFile{std::move(path), std::move(file)};
}

absl::Status TemporaryFile::Write(std::string_view bytes) {
  if (!file_.valid()) {
    absl::StatusOr<NamedFile> file = CreateNamedFile();
    if (!file.ok()) return file.status();
    unlink(file->path.c_str());
    file_ = std::move(file->descriptor);
  }
  return WriteAll(file_.get(), bytes) ? absl::OkStatus() : TemporaryFileError(errno);
}

absl::StatusOr<TemporaryFile::Extent> TemporaryFile::Append(std::string_view block) {
  std::string compressed;
  if (storage_ != Storage::kPlain) {
    const int level = storage_ == Storage::kCompressed ? 1 : -8;
    compressed.resize(ZSTD_compressBound(block.size()));
    const size_t size =
        ZSTD_compress(compressed.data(), compressed.size(), block.data(), block.size(), level);
    if (ZSTD_isError(size) != 0) return absl::ResourceExhaustedError(ZSTD_getErrorName(size));
    block = {compressed.data(), size};
  }
  if (status_.ok()) status_ = Write(block);
  if (!status_.ok()) {
    if (on_failure_ == OnFailure::kRefuse) return status_;
    const std::lock_guard lock(mutex_);
    unwritten_[size_] = block;
  }
  return Extent{std::exchange(size_, size_ + block.size()), block.size()};
}

absl::StatusOr<std::string> TemporaryFile::ReadStored(Extent extent) const {
  if (extent.size == 0) return "";
  if (const std::lock_guard lock(mutex_); unwritten_.contains(extent.offset))
    return unwritten_.at(extent.offset);
  std::string bytes(extent.size, '\0');
  const ssize_t size = pread(file_.get(), bytes.data(), bytes.size(), start_ + extent.offset);
  if (size != std::ssize(bytes)) return TemporaryFileError(size < 0 ? errno : EIO);
  return bytes;
}

absl::StatusOr<std::string> TemporaryFile::Read(Extent extent) const {
  absl::StatusOr<std::string> block = ReadStored(extent);
  if (!block.ok() || storage_ == Storage::kPlain) return block;
  std::string plain(ZSTD_getFrameContentSize(block->data(), block->size()), '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), block->data(), block->size()) != plain.size()) {
    return TemporaryFileError(EIO);
  }
  return plain;
}

bool TemporaryFile::ForEachPiece(const std::function<bool(std::string_view)>& take) const {
  constexpr uint64_t kPieceBytes = uint64_t{1} << 20;
  const uint64_t written = unwritten_.empty() ? size_ : unwritten_.begin()->first;
  for (uint64_t done = 0; done < written; done += kPieceBytes) {
    const absl::StatusOr<std::string> piece =
        ReadStored({done, std::min(kPieceBytes, written - done)});
    if (!piece.ok() || !take(*piece)) return false;
  }
  return std::ranges::all_of(unwritten_, [&](const auto& block) { return take(block.second); });
}

void Spool::Append(std::string_view block) {
  const absl::StatusOr<TemporaryFile::Extent> extent = file_->Append(block);
  status_.Update(extent.status());
  if (extent.ok()) blocks_.push_back(*extent);
}

absl::Status Spool::ForEach(const std::function<absl::Status(std::string_view block)>& read) const {
  absl::Status status = status_;
  for (size_t i = 0; i < blocks_.size() && status.ok(); ++i) {
    const absl::StatusOr<std::string> block = file_->Read(blocks_[i]);
    status = block.ok() ? read(*block) : block.status();
  }
  return status;
}

PrivateFolder::~PrivateFolder() {
  if (std::error_code error; !path_.empty()) std::filesystem::remove_all(path_, error);
}

absl::Status PrivateFolder::Create(const std::string& parent) {
  std::string path = parent + "/startrail-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return SystemError("cannot make a folder in " + parent);
  path_ = std::move(path);
  return absl::OkStatus();
}

}  // namespace startrail
