#include "tools/analyzer/model/class_archive.h"

#include <algorithm>
#include <set>

#include "base/checksum.h"
#include "base/varint.h"
#include "tools/analyzer/model/program_codec.h"

namespace startrail {
namespace {

uint32_t HashOfName(std::string_view name) { return static_cast<uint32_t>(ChecksumOf(name)); }

template <typename Entities>
std::vector<uint64_t> IdsOf(const Entities& entities) {
  std::vector<uint64_t> ids;
  ids.reserve(entities.size());
  for (const auto& [id, info] : entities) ids.push_back(static_cast<uint64_t>(id));
  return ids;
}

}  // namespace

ClassArchive::ClassArchive(std::shared_ptr<TemporaryFile> file, std::string_view directory)
    : recalls_(true), file_(std::move(file)) {
  const auto take = [&] { return TakeVarint(directory).value_or(0); };
  blocks_.resize(take());
  for (Block& block : blocks_) {
    block = {{take(), take()}, {take(), take()}, std::vector<uint32_t>(take())};
    uint32_t hash = 0;
    std::ranges::generate(block.name_hashes, [&] { return hash += take(); });
  }
  for (IdRanges* ranges : {&classes_, &methods_}) {
    for (uint64_t left = take(); left > 0; --left) {
      const uint64_t last = take();
      ranges->emplace_hint(ranges->end(), last, IdRange{take(), take()});
    }
  }
}

std::string ClassArchive::Directory() const {
  std::string directory;
  const auto add = [&](std::initializer_list<uint64_t> numbers) {
    for (const uint64_t number : numbers) AppendVarint(directory, number);
  };
  add({blocks_.size()});
  for (const auto& [names, files, hashes] : blocks_) {
    add({names.offset, names.size, files.offset, files.size, hashes.size()});
    for (uint32_t before = 0; const uint32_t hash : hashes)
      add({hash - std::exchange(before, hash)});
  }
  for (const IdRanges* ranges : {&classes_, &methods_}) {
    add({ranges->size()});
    for (const auto& [last, range] : *ranges) add({last, range.first, range.block});
  }
  return directory;
}

absl::Status ClassArchive::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void ClassArchive::Add(const Program& block) {
  Block added{Append(EncodeNames(block))};
  if (recalls_) {
    added.files = Append(EncodeFiles(block));
    std::set<uint32_t> hashes;
    for (const auto& [id, info] : block.classes()) hashes.insert(HashOfName(info.name));
    added.name_hashes.assign(hashes.begin(), hashes.end());
    AddIds(IdsOf(block.classes()), classes_);
    AddIds(IdsOf(block.methods()), methods_);
  }
  blocks_.push_back(std::move(added));
}

// Classes that are unloaded together were mostly loaded together, so the ranges are few.
void ClassArchive::AddIds(std::vector<uint64_t> ids, IdRanges& ranges) const {
  // A later part may have described it again.
  std::erase_if(ids, [&](uint64_t id) {
    const auto range = ranges.lower_bound(id);
    return range != ranges.end() && range->second.first <= id;
  });
  std::ranges::sort(ids);
  for (size_t first = 0, i = 0; i < ids.size(); ++i) {
    if (i + 1 < ids.size() && ids[i + 1] == ids[i] + 1) continue;
    ranges[ids[i]] = {ids[std::exchange(first, i + 1)], blocks_.size()};
  }
}

const Program* ClassArchive::Find(const IdRanges& ranges, uint64_t id) {
  const auto range = ranges.lower_bound(id);
  if (range == ranges.end() || range->second.first > id) return nullptr;
  const uint64_t block = range->second.block;
  const std::lock_guard lock(mutex_);
  const auto kept = std::ranges::find(kept_, block, [](const auto& entry) { return entry.first; });
  if (kept != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, kept);
  } else {
    kept_.emplace_front(block, Load(blocks_[block], /*with_files=*/true));
    if (kept_.size() > kKeptBlocks) kept_.pop_back();
  }
  return &kept_.front().second;
}

bool ClassArchive::Any(absl::FunctionRef<bool(const Program&)> test, bool with_files) {
  return std::ranges::any_of(blocks_, [&](auto& block) { return test(Load(block, with_files)); }) ||
         !status().ok();
}

void ClassArchive::ForEachWith(std::string_view name,
                               absl::FunctionRef<void(const Program&)> visit) {
  const uint32_t hash = HashOfName(name);
  for (const Block& block : blocks_) {
    if (std::ranges::binary_search(block.name_hashes, hash))
      visit(Load(block, /*with_files=*/false));
  }
}

TemporaryFile::Extent ClassArchive::AddTables(const Program& program) {
  return Append(EncodeTables(program));
}

FlowTables ClassArchive::ReadTables(TemporaryFile::Extent extent) {
  return DecodeTables(Read(extent));
}

Program ClassArchive::Load(const Block& block, bool with_files) {
  Program program;
  DecodeNames(Read(block.names), program);
  if (with_files) DecodeFiles(Read(block.files), program);
  return program;
}

TemporaryFile::Extent ClassArchive::Append(std::string_view bytes) {
  const absl::StatusOr<TemporaryFile::Extent> extent = file_->Append(bytes);
  const std::lock_guard lock(mutex_);
  status_.Update(extent.status());
  return extent.value_or(TemporaryFile::Extent());
}

std::string ClassArchive::Read(TemporaryFile::Extent extent) {
  if (extent.size == 0) return "";
  absl::StatusOr<std::string> bytes = file_->Read(extent);
  const std::lock_guard lock(mutex_);
  status_.Update(bytes.status());
  return std::move(bytes).value_or("");
}

}  // namespace startrail
