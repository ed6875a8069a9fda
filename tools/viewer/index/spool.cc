#include "tools/viewer/index/spool.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/varint.h"

namespace startrail::viewer {
namespace {

constexpr size_t kBlockBytes = size_t{2} << 20;
constexpr uint64_t kBlockSteps = uint64_t{1} << 19;

absl::Status SpoolError(const char* action) {
  return absl::UnavailableError(std::string("cannot ") + action +
                                " a temporary file: " + std::strerror(errno));
}

void AppendState(std::string& out, const FlowDecoder::State& state) {
  AppendVarint(out, state.awaiting_operands);
  AppendVarint(out, state.first_operand);
  AppendVarint(out, state.stack.size());
  for (const Frame& frame : state.stack) {
    AppendVarint(out, static_cast<uint64_t>(frame.method));
    AppendVarint(out, uint64_t{frame.last} << 1 | (frame.reached ? 1 : 0));
  }
}

uint64_t Take(std::string_view& in) { return TakeVarint(in).value_or(0); }

FlowDecoder::State TakeState(std::string_view& in) {
  FlowDecoder::State state;
  state.awaiting_operands = Take(in);
  state.first_operand = Take(in);
  state.stack.resize(Take(in));
  for (Frame& frame : state.stack) {
    frame.method = MethodId{Take(in)};
    const uint64_t place = Take(in);
    frame.last = place >> 1;
    frame.reached = (place & 1) != 0;
  }
  return state;
}

}  // namespace

Spool::Spool(const Schema& schema)
    : schema_(schema), compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  const char* folder = std::getenv("TMPDIR");
  std::string path = folder != nullptr && *folder != 0 ? folder : "/tmp";
  path += "/startrail-view-XXXXXX";
  file_ = FileDescriptor(mkostemp(path.data(), O_CLOEXEC));
  if (file_.get() < 0) {
    status_ = SpoolError("create");
  } else {
    unlink(path.c_str());
  }
}

const PhraseBook& Spool::Add(PackedChunk chunk, Scanner& scanner) {
  if (chunk.book != 0 && chunk.book != book_.number()) {
    EndBook();
    book_ = PhraseBook(chunk.book);
  }
  book_.Add(std::exchange(chunk.spelt, {}));
  if (!status_.ok()) return book_;
  const uint64_t steps = scanner.mark()[kSteps] - begin_[kSteps];
  if (filling_.size() >= kBlockBytes || steps >= kBlockSteps) EndBlock();
  if (filling_.empty()) StartBlock(scanner);
  AppendChunk(filling_, chunk);
  const bool first = threads_in_block_.insert(chunk.thread).second;
  AppendVarint(filling_, first ? 1 : 0);
  if (first) AppendState(filling_, scanner.StateOf(chunk.thread));
  return book_;
}

void Spool::StartBlock(const Scanner& scanner) {
  begin_ = scanner.mark();
  const size_t sites = scanner.first_targets().size();
  AppendVarint(filling_, sites);
  for (size_t site = 0; site < sites; ++site) AppendVarint(filling_, scanner.LastTarget(site));
}

void Spool::EndBlock() {
  if (!filling_.empty()) blocks_.push_back({begin_, Write(std::as_bytes(std::span(filling_)))});
  filling_.clear();
  threads_in_block_.clear();
}

void Spool::EndBook() {
  if (book_.size() != 0) books_[book_.number()] = Write(std::as_bytes(book_.spelt()));
}

Spool::Extent Spool::Write(std::span<const std::byte> bytes) {
  if (!status_.ok()) return {};
  stored_.resize(std::max(stored_.size(), ZSTD_compressBound(bytes.size())));
  const size_t size = ZSTD_compressCCtx(compressor_.get(), stored_.data(), stored_.size(),
                                        bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) status_ = absl::InternalError(ZSTD_getErrorName(size));
  for (size_t done = 0; status_.ok() && done < size;) {
    const ssize_t written = write(file_.get(), stored_.data() + done, size - done);
    if (written < 0 && errno != EINTR) status_ = SpoolError("write");
    done += std::max<ssize_t>(written, 0);
  }
  return {std::exchange(file_bytes_, file_bytes_ + size), size, bytes.size()};
}

void Spool::Finish(const Scanner& scanner) {
  first_targets_ = scanner.first_targets();
  EndBlock();
  EndBook();
  compressor_.reset();
  for (std::string* buffer : {&filling_, &stored_}) std::string().swap(*buffer);
}

Mark Spool::StartFor(Axis axis, uint64_t value) const {
  const auto after = std::ranges::partition_point(
      blocks_, [&](const Block& block) { return block.begin[axis] <= value; });
  return after == blocks_.begin() ? Mark{} : std::prev(after)->begin;
}

absl::Status Spool::Read(const Extent& extent, void* raw) {
  stored_.resize(extent.stored_bytes);
  if (pread(file_.get(), stored_.data(), stored_.size(), extent.offset) != std::ssize(stored_) ||
      ZSTD_decompress(raw, extent.raw_bytes, stored_.data(), stored_.size()) != extent.raw_bytes) {
    return SpoolError("read");
  }
  return absl::OkStatus();
}

absl::Status Spool::OpenBook(uint64_t number) {
  if (number == 0 || number == book_.number()) return absl::OkStatus();
  const Extent& extent = books_.at(number);
  std::vector<uint32_t> spelt(extent.raw_bytes / sizeof(uint32_t));
  if (absl::Status status = Read(extent, spelt.data()); !status.ok()) return status;
  book_ = PhraseBook(number);
  book_.Add(spelt);
  return absl::OkStatus();
}

absl::Status Spool::Replay(Scanner& scanner) {
  if (!status_.ok()) return status_;
  const uint64_t start = scanner.mark()[kSteps];
  EntryDecoder decoder(schema_);
  std::string raw;
  bool started = false;
  for (const Block& block : blocks_) {
    if (block.begin[kSteps] < start) continue;
    raw.resize(block.extent.raw_bytes);
    absl::Status status = Read(block.extent, raw.data());
    if (!status.ok()) return status;
    std::string_view in = raw;
    const bool first = !std::exchange(started, true);
    const size_t changed = Take(in);
    for (size_t site = 0; site < (first ? first_targets_.size() : changed); ++site) {
      SiteTarget last = first_targets_[site];
      if (site < changed) last.id = Take(in);
      if (first) scanner.Restore(last);
    }
    while (status.ok() && !in.empty()) {
      const PackedChunk chunk = TakePackedChunk(in);
      if (Take(in) != 0) scanner.Restore(chunk.thread, TakeState(in));
      status = OpenBook(chunk.book);
      status.Update(decoder.Decode(chunk.entries, chunk.words));
      if (status.ok() && !scanner.Play(chunk, decoder.entries(), book_)) return status;
    }
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

}  // namespace startrail::viewer
