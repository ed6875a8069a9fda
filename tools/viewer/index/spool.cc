#include "tools/viewer/index/spool.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "proto/varint.h"

namespace startrail::viewer {
namespace {

constexpr size_t kBlockBytes = size_t{2} << 20;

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

size_t Padding(size_t size) { return -size % sizeof(uint32_t); }

}  // namespace

Spool::Spool(const Schema& schema) : schema_(schema) {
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

void Spool::Add(const Chunk& chunk, Scanner& scanner) {
  if (!status_.ok()) return;
  entries_.Clear();
  for (const Entry& entry : chunk.entries) {
    const RecordType* type = entry.record.type;
    if (type == nullptr) entries_.AddWord(entry.position, entry.word);
    if (type == nullptr || type->kind != RecordKind::kEvent) continue;
    values_.assign(entry.record.values.begin(), entry.record.values.end());
    for (size_t i = 0; i < values_.size(); ++i) {
      if (type->fields[i].type != FieldType::kString) values_[i].bytes = {};
    }
    entries_.AddRecord(entry.position, *type, values_);
  }
  if (entries_.empty() && chunk.words.empty()) return;
  if (filling_.size() >= kBlockBytes) EndBlock();
  if (filling_.empty()) begin_ = scanner.mark();
  const bool first = threads_in_block_.insert(chunk.thread).second;
  for (const uint64_t number : {static_cast<uint64_t>(chunk.thread), chunk.time,
                                entries_.bytes().size(), chunk.words.size(), uint64_t{first}}) {
    AppendVarint(filling_, number);
  }
  if (first) AppendState(filling_, scanner.StateOf(chunk.thread));
  filling_ += entries_.bytes();
  filling_.append(Padding(filling_.size()), '\0');
  filling_.append(reinterpret_cast<const char*>(chunk.words.data()), chunk.words.size_bytes());
}

void Spool::EndBlock() {
  AwaitWrite();
  writing_.swap(filling_);
  filling_.clear();
  threads_in_block_.clear();
  blocks_.push_back({begin_});
  written_ = std::async(std::launch::async, [this] { return Write(blocks_.back()); });
}

void Spool::AwaitWrite() {
  if (written_.valid()) status_.Update(written_.get());
}

absl::Status Spool::Write(Block& block) {
  compressed_.resize(std::max(compressed_.size(), ZSTD_compressBound(writing_.size())));
  const size_t size =
      ZSTD_compress(compressed_.data(), compressed_.size(), writing_.data(), writing_.size(), 1);
  if (ZSTD_isError(size) != 0) return absl::InternalError(ZSTD_getErrorName(size));
  block = {block.begin, file_bytes_, size, writing_.size()};
  for (size_t done = 0; done < size;) {
    const ssize_t written = write(file_.get(), compressed_.data() + done, size - done);
    if (written < 0 && errno != EINTR) return SpoolError("write");
    done += std::max<ssize_t>(written, 0);
  }
  file_bytes_ += size;
  return absl::OkStatus();
}

void Spool::Finish() {
  if (status_.ok() && !filling_.empty()) EndBlock();
  AwaitWrite();
  for (std::string* buffer : {&filling_, &writing_, &compressed_}) std::string().swap(*buffer);
}

Mark Spool::StartFor(Axis axis, uint64_t value) const {
  const auto after = std::ranges::partition_point(
      blocks_, [&](const Block& block) { return block.begin[axis] <= value; });
  return after == blocks_.begin() ? Mark{} : std::prev(after)->begin;
}

absl::Status Spool::Replay(Scanner& scanner) const {
  if (!status_.ok()) return status_;
  const uint64_t start = scanner.mark()[kSteps];
  std::string stored;
  std::string raw;
  for (const Block& block : blocks_) {
    if (block.begin[kSteps] < start) continue;
    stored.resize(block.stored_bytes);
    raw.resize(block.raw_bytes);
    if (pread(file_.get(), stored.data(), stored.size(), block.offset) != std::ssize(stored) ||
        ZSTD_decompress(raw.data(), raw.size(), stored.data(), stored.size()) != raw.size()) {
      return SpoolError("read");
    }
    if (!ReplayBlock(raw, scanner)) break;
  }
  return absl::OkStatus();
}

bool Spool::ReplayBlock(std::string_view bytes, Scanner& scanner) const {
  EntryDecoder decoder(schema_);
  for (std::string_view in = bytes; !in.empty();) {
    const ThreadId thread{Take(in)};
    const uint64_t time = Take(in);
    const size_t entry_bytes = Take(in);
    const size_t words = Take(in);
    if (Take(in) != 0) scanner.Restore(thread, TakeState(in));
    if (!decoder.Decode(in.substr(0, entry_bytes), words).ok()) return false;
    in.remove_prefix(entry_bytes);
    in.remove_prefix(Padding(bytes.size() - in.size()));
    const std::span flow(reinterpret_cast<const uint32_t*>(in.data()), words);
    in.remove_prefix(flow.size_bytes());
    if (!scanner.Play({thread, time, flow, decoder.entries()})) return false;
  }
  return true;
}

}  // namespace startrail::viewer
