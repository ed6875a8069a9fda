// Lists the pages of ZGC's heap. Its threads free the records of pages even during a pause, so each
// is copied safely, and counts only if it still says that it lies where the page table has it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agent/hotspot/vm/navigator.h"
#include "agent/hotspot/vm/safe_reader.h"

namespace startrail {

struct ZPage {
  uint64_t address = 0;
  size_t granules = 0;
  uint64_t used = 0;
  uint8_t type = 0;  // as the JVM numbers them
};

class ZPages {
 public:
  // `z` is the first letter of the types' names, and `heap` the ZHeap.
  ZPages(Navigator& in, const std::string& z, Address heap);

  uint64_t granule_bytes() const { return uint64_t{1} << granule_shift_; }
  // In the order of their addresses.
  std::vector<ZPage> List() const;

 private:
  // Indices of the page table.
  struct Stretch {
    size_t first;
    size_t end;
  };

  void FindReservedStretches();
  // Adds each run of equal entries: the page as far as the table tells, and its record.
  void Scan(Stretch stretch, std::vector<ZPage>& pages, std::vector<Address>& records) const;

  Address table_;
  int64_t granule_shift_;
  uint64_t type_at_;
  uint64_t start_at_;
  uint64_t top_at_;
  uint64_t base_ = 0;  // the address of offset 0
  std::vector<Stretch> reserved_;
  std::optional<SafeReader> reader_;
};

}  // namespace startrail
