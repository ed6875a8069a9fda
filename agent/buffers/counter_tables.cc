#include "agent/buffers/counter_tables.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/files.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

// In an entry of the kernel's page map: the page is in memory, or in swap.
constexpr uint64_t kPageInUse = uint64_t{3} << 62;
// Small enough for malloc to serve without a mapping of its own.
constexpr size_t kPagesAtOnce = 4096;

uint64_t* MapTables(size_t count) {
  const size_t bytes = count * CounterTables::kTableBytes;
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  // Few of its pages are ever touched.
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  madvise(memory, bytes, MADV_DONTDUMP);
  return static_cast<uint64_t*>(memory);
}

// Then the tables would take what the program may need.
bool AddressSpaceIsLimited() {
  const auto is_limited = [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  };
  return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA) ||
         ReadFile("/proc/sys/vm/overcommit_memory").value_or("").starts_with('2');
}

uint64_t LoadSlot(uint64_t& slot) { return std::atomic_ref(slot).load(std::memory_order_relaxed); }

void HarvestSlots(uint64_t* table, size_t first, size_t end, std::vector<CounterGain>& gains) {
  constexpr size_t kTokens = CounterTables::kTokens;
  uint64_t* const harvested = table + CounterTables::kSlots;
  const bool allocates = first >= kTokens;
  for (size_t slot = first; slot < end; slot += allocates ? 2 : 1) {
    const uint64_t count = LoadSlot(table[slot]);
    if (count == 0 || count == harvested[slot]) continue;
    const uint64_t operand = allocates ? LoadSlot(table[slot + 1]) : kOperandBit;
    // Another core may see the first count before the class.
    if (operand == 0) continue;
    gains.push_back({static_cast<Token>(allocates ? (slot - kTokens) / 2 : slot),
                     ClassId{static_cast<uint32_t>(operand) & ~kOperandBit},
                     count - std::exchange(harvested[slot], count)});
  }
}

}  // namespace

CounterTables::~CounterTables() {
  if (origin_ != nullptr) munmap(origin_, 2 * kTableBytes);
}

absl::Status CounterTables::Reserve() {
  if (AddressSpaceIsLimited()) return absl::ResourceExhaustedError("address space is limited");
  page_map_ = FileDescriptor(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  if (!page_map_.valid()) return absl::UnavailableError("/proc/self/pagemap cannot be read");
  origin_ = MapTables(2);
  if (origin_ == nullptr) return absl::ResourceExhaustedError("there is no memory for counters");
  // Some sandboxes and emulators have a page map that shows nothing. No path has the token 0.
  origin_[0] = 1;
  if (Harvest(origin_).empty()) {
    munmap(std::exchange(origin_, nullptr), 2 * kTableBytes);
    return absl::UnavailableError("/proc/self/pagemap does not show the pages in use");
  }
  required_ = true;
  return absl::OkStatus();
}

uint64_t* CounterTables::Take() {
  uint64_t* const table = MapTables(1);
  if (table != nullptr) ++in_use_;
  return table;
}

void CounterTables::GiveBack(uint64_t* table) {
  munmap(table, kTableBytes);
  --in_use_;
}

std::vector<CounterGain> CounterTables::Harvest(uint64_t* table) const {
  const size_t page_slots = getpagesize() / sizeof(uint64_t);
  const size_t first_page = reinterpret_cast<uintptr_t>(table) / getpagesize();
  std::vector<CounterGain> gains;
  std::vector<uint64_t> pages(kPagesAtOnce);
  for (size_t done = 0; done < kSlots / page_slots; done += pages.size()) {
    pages.resize(std::min(kPagesAtOnce, kSlots / page_slots - done));
    const auto bytes = static_cast<ssize_t>(pages.size() * sizeof(uint64_t));
    const auto place = static_cast<off_t>((first_page + done) * sizeof(uint64_t));
    if (pread(page_map_.get(), pages.data(), bytes, place) != bytes) {
      std::ranges::fill(pages, kPageInUse);
    }
    for (size_t i = 0; i < pages.size(); ++i) {
      if ((pages[i] & kPageInUse) == 0) continue;
      HarvestSlots(table, (done + i) * page_slots, (done + i + 1) * page_slots, gains);
    }
  }
  return gains;
}

}  // namespace startrail
