// A picture of the heap at one moment: spaces, divided into tiles, with a value for each tile in
// each stream. See docs/heap-layout.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace startrail {

// Why a snapshot was taken. The numbers are GCspy's event ids, and index filters and counters.
enum class LayoutEvent : uint8_t {
  kMinorStart,
  kMajorStart,
  kMinorEnd,
  kMajorEnd,
  kOtherStart,  // a pause that is neither, such as G1's Remark, or whose kind the JVM does not tell
  kOtherEnd,
  kConnect,  // only live: the heap as a new viewer finds it, read while the program runs
};

inline constexpr size_t kLayoutEventCount = 7;
inline constexpr std::array<std::string_view, kLayoutEventCount> kLayoutEventNames = {
    "GC start (minor)", "GC start (major)", "GC end (minor)",  "GC end (major)",
    "GC start (other)", "GC end (other)",   "Viewer connected"};

constexpr std::string_view LayoutEventName(LayoutEvent event) {
  return kLayoutEventNames[static_cast<size_t>(event)];
}

// A tile's control marks, as in GCspy: one of the first three, and any of the others.
inline constexpr uint8_t kTileUsed = 1;
inline constexpr uint8_t kTileBackground = 2;  // no driver sets it
inline constexpr uint8_t kTileUnused = 4;      // has no memory behind it, and its values are 0
inline constexpr uint8_t kTileSeparator = 8;   // a boundary lies between it and the tile before
inline constexpr uint8_t kTileLink = 16;       // it is of one piece with the tile after

// GCspy's PRES_ constants, with their numbers.
enum class Presentation : uint8_t {
  kPlain,
  kPlus,        // a value may exceed `max`, and is then drawn as that
  kMaxVar,      // scaled to the largest value of the snapshot
  kPercent,     // a share of `max`
  kPercentVar,  // a share of the same tile's value in the stream `max_stream`
  kEnum,        // an index into `names`
};

struct LayoutStream {
  std::string name;
  Presentation presentation = Presentation::kPlain;
  int64_t min = 0;
  int64_t max = 0;
  uint32_t max_stream = 0;
  std::string unit = {};  // "bytes", or empty
  std::vector<std::string> names = {};
  std::vector<int64_t> values = {};  // one for each tile
  // Over the tiles marked kTileUsed. For kEnum, how many have each name; else the sum alone.
  std::vector<int64_t> summary = {};

  bool operator==(const LayoutStream&) const = default;
};

// One line of a space's summary, such as the bytes used in "Eden".
struct LayoutTotal {
  std::string name;
  uint64_t bytes = 0;

  bool operator==(const LayoutTotal&) const = default;
};

// A JVM has the same spaces and streams in every snapshot, but for the number of ZGC's tiles, which
// can grow, and a fallback's `tile_bytes`. A driver's first streams are "Kind" and "Used".
struct LayoutSpace {
  std::string name;
  std::string tile_title;  // "Region" names its tiles "Region 0", "Region 1" and so on
  uint64_t tile_bytes = 0;
  uint64_t first_address = 0;            // 0 if tiles have no place in memory, or have `addresses`
  std::vector<uint64_t> addresses = {};  // one for each tile, if they do not follow one another
  std::vector<uint8_t> control = {};     // one for each tile
  std::vector<LayoutStream> streams = {};
  std::vector<LayoutTotal> summary = {};

  size_t tile_count() const { return control.size(); }
  bool has_addresses() const { return first_address != 0 || !addresses.empty(); }
  uint64_t TileAddress(size_t tile) const {
    return addresses.empty() ? first_address + tile * tile_bytes : addresses[tile];
  }
  bool operator==(const LayoutSpace&) const = default;
};

struct HeapLayout {
  LayoutEvent event = LayoutEvent::kConnect;
  uint64_t time = 0;  // nanoseconds since the agent started
  // How much of `time` the agent has held the JVM for: in snapshots, and in a viewer's delays and
  // pauses. It only grows. GCspy's two timers are the differences from the snapshot before.
  uint64_t compensation = 0;
  uint64_t pause = 0;  // counts the JVM's pauses from 1; a start and its end have the same
  std::string collector;
  std::string cause;     // in the JVM's words; may be empty
  std::string fallback;  // empty, or why the tiles show only the totals of memory pools
  uint64_t used = 0;     // bytes, in the whole heap
  uint64_t committed = 0;
  std::vector<LayoutSpace> spaces;

  bool operator==(const HeapLayout&) const = default;
};

}  // namespace startrail
