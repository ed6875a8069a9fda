#include "agent/hotspot/drivers/z_pages.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <utility>

namespace startrail {
namespace {

// The table is copied in blocks, none of which crosses from one page of memory to the next.
constexpr size_t kBlockEntries = 512;
constexpr size_t kBlocksAtOnce = 16;

}  // namespace

ZPages::ZPages(Navigator& in, const std::string& z, Address heap) {
  top_at_ = in.Offset({z + "Page"}, "_top");
  type_at_ = in.Offset({z + "Page"}, "_type");
  start_at_ = in.Offset({z + "Page"}, "_virtual") + in.Offset({z + "VirtualMemory"}, "_start");
  granule_shift_ = in.Constant(z + "GranuleSizeShift");
  table_ =
      in.Follow(in.Member(in.Member(heap, {z + "Heap"}, "_page_table"), {z + "PageTable"}, "_map"),
                {z + "GranuleMapForPageTable"}, "_map");
  const std::string globals = z + "GlobalsForVMStructs";
  const Address mask = in.Follow(in.Static<Address>(globals, "_instance_p"), {globals},
                                 "_" + z + "AddressOffsetMask");
  if (in.failed()) return;
  base_ = ReadAt<uintptr_t>(mask) + 1;
  FindReservedStretches();
  if (reserved_.empty()) in.Fail("/proc/self/maps does not show where ZGC has its heap");
  absl::StatusOr<SafeReader> reader = SafeReader::Open();
  if (reader.ok()) {
    reader_ = *std::move(reader);
  } else {
    in.Fail(std::string(reader.status().message()));
  }
}

// The table spans terabytes, of which ZGC reserves a small multiple of the largest heap, once. An
// address there is an offset with the next bit set.
void ZPages::FindReservedStretches() {
  std::ifstream maps("/proc/self/maps");
  uint64_t low = 0;
  uint64_t high = 0;
  for (char dash = 0; maps >> std::hex >> low >> dash >> high;
       maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (high <= base_ || low >= 2 * base_) continue;
    const Stretch stretch{(std::max(low, base_) - base_) >> granule_shift_,
                          (std::min(high, 2 * base_) - base_) >> granule_shift_};
    if (!reserved_.empty() && stretch.first <= reserved_.back().end) {
      reserved_.back().end = std::max(reserved_.back().end, stretch.end);
    } else {
      reserved_.push_back(stretch);
    }
  }
}

void ZPages::Scan(Stretch stretch, std::vector<ZPage>& pages, std::vector<Address>& records) const {
  constexpr size_t kBlockBytes = kBlockEntries * sizeof(Address);
  std::vector<Address> entries(kBlocksAtOnce * kBlockEntries);
  Address previous = nullptr;
  for (size_t first = stretch.first / kBlockEntries * kBlockEntries; first < stretch.end;
       first += entries.size()) {
    const size_t end = std::min(first + entries.size(), stretch.end);
    std::vector<Address> blocks;
    for (size_t i = first; i < end; i += kBlockEntries)
      blocks.push_back(table_ + i * sizeof(Address));
    reader_->Gather(blocks, kBlockBytes, reinterpret_cast<char*>(entries.data()));
    for (size_t i = std::max(first, stretch.first); i < end; ++i) {
      const Address record = entries[i - first];
      if (record != nullptr && record != previous) {
        pages.push_back({.address = base_ + (i << granule_shift_)});
        records.push_back(record);
      }
      if (record != nullptr) ++pages.back().granules;
      previous = record;
    }
  }
}

std::vector<ZPage> ZPages::List() const {
  std::vector<ZPage> pages;
  std::vector<Address> records;
  for (const Stretch stretch : reserved_) Scan(stretch, pages, records);
  const size_t record_bytes = std::max({type_at_, start_at_, top_at_}) + sizeof(uint64_t);
  std::vector<char> copies(records.size() * record_bytes);
  reader_->Gather(records, record_bytes, copies.data());
  size_t kept = 0;
  for (size_t i = 0; i < pages.size(); ++i) {
    const char* copy = &copies[i * record_bytes];
    ZPage page = pages[i];
    const auto start = ReadAt<uint64_t>(copy, start_at_);
    page.used = ReadAt<uint64_t>(copy, top_at_) - start;
    page.type = ReadAt<uint8_t>(copy, type_at_);
    if (base_ + start == page.address && page.used <= page.granules << granule_shift_) {
      pages[kept++] = page;
    }
  }
  pages.resize(kept);
  return pages;
}

}  // namespace startrail
