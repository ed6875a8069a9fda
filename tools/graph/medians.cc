#include "tools/graph/medians.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "base/varint.h"

namespace startrail {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 20;
constexpr int kBitsPerPass = 8;

struct Counts {
  int shift = 0;
  std::array<uint64_t, 1 << kBitsPerPass> of_part = {};
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
};

}  // namespace

void Medians::Add(uint32_t group, uint64_t number) {
  if (group != group_ || number != number_) EndRun();
  group_ = group;
  number_ = number;
  ++repeats_;
}

void Medians::EndRun() {
  if (repeats_ != 0) Store(group_, number_, std::exchange(repeats_, 0));
}

void Medians::Store(uint64_t group, uint64_t number, uint64_t repeats) {
  std::array<char, 32> bytes;  // NOLINT: it is written before it is read
  char* end = bytes.data();
  for (const uint64_t field : {group, number, repeats}) end = PutVarint(end, field);
  pending_.append(bytes.data(), end);
  if (pending_.size() < kBlockBytes) return;
  spool_.Append(pending_);
  pending_.clear();
}

absl::Status Medians::Narrow(std::span<Range> ranges) {
  EndRun();
  const auto is_open = [](const Range& range) { return range.low < range.high; };
  while (std::ranges::any_of(ranges, is_open)) {
    std::vector<std::unique_ptr<Counts>> counts(ranges.size());
    for (size_t i = 0; i < ranges.size(); ++i) {
      if (!is_open(ranges[i])) continue;
      const int bits = std::bit_width(ranges[i].high - ranges[i].low);
      counts[i] = std::make_unique<Counts>(Counts{std::max(bits - kBitsPerPass, 0)});
    }
    if (!pending_.empty()) spool_.Append(std::exchange(pending_, {}));
    // The next pass gets only what lies in the ranges.
    absl::Status status = std::exchange(spool_, Spool()).ForEach([&](std::string_view block) {
      while (!block.empty()) {
        const auto next = [&] { return TakeVarint(block).value_or(0); };
        const auto [group, number, repeats] = std::array{next(), next(), next()};
        Counts* const own = counts[group].get();
        if (own == nullptr || number < ranges[group].low || number > ranges[group].high) continue;
        Store(group, number, repeats);
        own->of_part[(number - ranges[group].low) >> own->shift] += repeats;
        own->least = std::min(own->least, number);
        own->most = std::max(own->most, number);
      }
      return absl::OkStatus();
    });
    if (!status.ok()) return status;
    for (size_t i = 0; i < ranges.size(); ++i) {
      if (counts[i] == nullptr) continue;
      Range& range = ranges[i];
      const Counts& own = *counts[i];
      uint64_t part = 0;
      for (; range.rank >= own.of_part[part]; ++part) range.rank -= own.of_part[part];
      const uint64_t low = range.low + (part << own.shift);
      range.high = std::min(own.most, low + (uint64_t{1} << own.shift) - 1);
      range.low = std::max(own.least, low);
    }
  }
  return absl::OkStatus();
}

}  // namespace startrail
