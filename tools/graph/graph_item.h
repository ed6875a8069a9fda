// One step of a stored graph.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/varint.h"
#include "proto/graph/graph_words.h"
#include "proto/records/ids.h"

namespace startrail {

struct GraphItem {
  enum Kind : uint8_t {
    kBlock,
    kCollected,  // the blocks so far have all that happened before `time`
    kUnloaded,   // `log` is a class
    kRetired,    // the same
    kLogEnded,
    kSites,      // `numbers` has a first site, their end, their method and its class
    kFieldSite,  // `numbers` has a site, and what GraphSites::FieldAt gives for it
  };

  Kind kind = kBlock;
  uint64_t log = 0;
  uint64_t time = 0;
  ThreadId thread = ThreadId::kNone;
  // Some kClock words follow, for an operand that is missing. Give them back with Recycle.
  std::vector<GraphWord> words = {};
  std::array<uint64_t, 4> numbers = {};
};
inline constexpr size_t kMostOperands = 2;

// An item in the temporary file.
struct PackedItem {
  GraphItem item;
  // Blocks with the same number share a GraphHistory. It is over once the log of that number ends.
  uint64_t history = 0;
  std::string_view packed = {};

  void AppendTo(std::string& out) const {
    for (const uint64_t number : {uint64_t{item.kind}, item.log, item.time,
                                  static_cast<uint64_t>(item.thread), history, packed.size()})
      AppendVarint(out, number);
    if (item.kind >= GraphItem::kSites) {
      for (const uint64_t number : item.numbers) AppendVarint(out, number);
    }
    out += packed;
  }

  // The result points into the bytes.
  static PackedItem TakeFrom(std::string_view& bytes) {
    const auto next = [&] { return TakeVarint(bytes).value_or(0); };
    PackedItem taken{{static_cast<GraphItem::Kind>(next()), next(), next(), ThreadId{next()}},
                     next()};
    const size_t size = next();
    if (taken.item.kind >= GraphItem::kSites) std::ranges::generate(taken.item.numbers, next);
    taken.packed = bytes.substr(0, size);
    bytes.remove_prefix(taken.packed.size());
    return taken;
  }
};

}  // namespace startrail
