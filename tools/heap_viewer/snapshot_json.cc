#include "tools/heap_viewer/snapshot_json.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/time/time.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxCommandLineBytes = 10'000;

JsonObject StreamJson(const LayoutStream& stream) {
  std::vector<std::string> names;
  names.reserve(stream.names.size());
  for (const std::string& name : stream.names) names.push_back(DisplayName(name));
  return JsonObject()
      .Add("name", DisplayName(stream.name))
      .Add("presentation", static_cast<int>(stream.presentation))
      .Add("min", stream.min)
      .Add("max", stream.max)
      .Add("maxStream", stream.max_stream)
      .Add("unit", DisplayName(stream.unit))
      .Add("names", names)
      .Add("values", stream.values)
      .Add("summary", stream.summary);
}

JsonObject SpaceJson(size_t id, const LayoutSpace& space) {
  std::vector<JsonObject> streams;
  std::vector<JsonObject> totals;
  streams.reserve(space.streams.size());
  for (const LayoutStream& stream : space.streams) streams.push_back(StreamJson(stream));
  for (const auto& [name, bytes] : space.summary) {
    totals.emplace_back().Add("name", DisplayName(name)).Add("bytes", bytes);
  }
  return JsonObject()
      .Add("id", id)
      .Add("name", DisplayName(space.name))
      .Add("tileTitle", DisplayName(space.tile_title))
      .Add("tileBytes", space.tile_bytes)
      .Add("firstAddress", space.first_address)
      .Add("addresses", space.addresses)
      .Add("control", std::vector<int>(space.control.begin(), space.control.end()))
      .Add("streams", streams)
      .Add("totals", totals);
}

void AppendColumn(const LayoutSpace& space, const LayoutStream& stream,
                  const std::vector<TileRange>& rows, std::vector<int64_t>& cells) {
  const int64_t most = stream.presentation == Presentation::kMaxVar && !stream.values.empty()
                           ? std::ranges::max(stream.values)
                           : stream.max;
  const auto share = [&](size_t tile) {
    const auto full = static_cast<double>(stream.presentation == Presentation::kPercentVar
                                              ? space.streams[stream.max_stream].values[tile]
                                              : most);
    const auto least = static_cast<double>(stream.min);
    const auto value = static_cast<double>(stream.values[tile]);
    return full <= least ? 0 : std::clamp((value - least) / (full - least), 0.0, 1.0);
  };
  std::map<int64_t, size_t> votes;
  for (const auto& [first, end] : rows) {
    double sum = 0;
    int used = 0;
    int64_t commonest = -1;
    votes.clear();
    for (size_t tile = first; tile < std::min(end, space.tile_count()); ++tile) {
      if ((space.control[tile] & kTileUsed) == 0) continue;
      ++used;
      if (stream.presentation != Presentation::kEnum) {
        sum += share(tile);
      } else if (const size_t count = ++votes[stream.values[tile]]; count > votes[commonest]) {
        commonest = stream.values[tile];
      }
    }
    const bool named = used == 0 || stream.presentation == Presentation::kEnum;
    cells.push_back(named ? commonest : std::lround(100 * sum / used));
  }
}

// About `wanted` of them, and at least one.
std::vector<TileRange> PictureRows(const std::vector<TileRange>& ranges, size_t wanted) {
  size_t tiles = 0;
  for (const auto& [first, end] : ranges) tiles += end - first;
  if (tiles == 0) return {{0, 1}};
  const size_t step = (tiles - 1) / std::clamp<size_t>(wanted, 1, PictureRequest::kMaxRows) + 1;
  std::vector<TileRange> rows;
  for (const auto& [first, end] : ranges) {
    for (size_t tile = first; tile < end; tile += step) {
      rows.push_back({tile, std::min(tile + step, end)});
    }
  }
  return rows;
}

}  // namespace

std::string SnapshotJson(const Snapshot& snapshot) {
  const HeapLayout& layout = snapshot.layout;
  std::vector<JsonObject> spaces;
  spaces.reserve(layout.spaces.size());
  for (const LayoutSpace& space : layout.spaces) spaces.push_back(SpaceJson(spaces.size(), space));
  return JsonObject()
      .Add("index", snapshot.index)
      .Add("event", static_cast<int>(layout.event))
      .Add("time", layout.time)
      .Add("totalCompensation", layout.compensation)
      .Add("elapsed", snapshot.meters.elapsed)
      .Add("compensation", snapshot.meters.compensation)
      .Add("counts", snapshot.meters.counts)
      .Add("collector", DisplayName(layout.collector))
      .Add("cause", DisplayName(layout.cause))
      .Add("fallback", DisplayName(layout.fallback))
      .Add("used", layout.used)
      .Add("usedBefore", snapshot.meters.used_before)
      .Add("committed", layout.committed)
      .Add("spaces", spaces)
      .Text();
}

std::vector<std::vector<std::string>> FactsOf(const History& history) {
  const LiveInfo& jvm = history.jvm();
  const absl::Time start = absl::FromUnixNanos(static_cast<int64_t>(jvm.start_unix_nanos));
  return {{"JVM", DisplayName(jvm.jvm)},
          {"Process", std::to_string(jvm.process_id)},
          {"Started", absl::FormatTime("%Y-%m-%d %H:%M:%S UTC", start, absl::UTCTimeZone())},
          {"Command", EscapeText(jvm.command_line.substr(0, kMaxCommandLineBytes))}};
}

absl::StatusOr<JsonObject> HistoryPicture(const History& history, const PictureRequest& request) {
  const size_t to = std::min(request.to, history.size());
  const std::vector<std::vector<TileRange>> extents = history.extents();
  if (request.from >= to || request.space >= extents.size()) {
    return absl::NotFoundError("The history has no such events or space.");
  }
  const size_t events = to - request.from;
  const size_t columns =
      std::clamp<size_t>(request.columns, 1, std::min(events, PictureRequest::kMaxColumns));
  const std::vector<TileRange> rows = PictureRows(extents[request.space], request.rows);
  std::vector<int64_t> cells;
  std::vector<int64_t> fills;
  std::vector<JsonObject> described;
  for (size_t column = 0; column < columns; ++column) {
    size_t index = request.from + column * events / columns;
    // Starts and ends alternate, and a picture of some of each would flicker.
    if (events >= 2 * columns &&
        kLayoutEventNames[static_cast<size_t>(history.EventAt(index))].starts_with("GC start")) {
      ++index;
    }
    const absl::StatusOr<Snapshot> snapshot = history.Read(index);
    if (!snapshot.ok()) return snapshot.status();
    const HeapLayout& layout = snapshot->layout;
    described.emplace_back()
        .Add("index", index)
        .Add("event", static_cast<int>(layout.event))
        .Add("time", layout.time)
        .Add("used", layout.used)
        .Add("committed", layout.committed);
    if (request.space < layout.spaces.size() &&
        request.stream < layout.spaces[request.space].streams.size()) {
      const LayoutSpace& space = layout.spaces[request.space];
      const LayoutStream& stream = space.streams[request.stream];
      AppendColumn(space, stream, rows, cells);
      const auto amounts = std::ranges::find_if(
          space.streams, [](auto& each) { return each.presentation != Presentation::kEnum; });
      if (stream.presentation == Presentation::kEnum && amounts != space.streams.end()) {
        fills.resize(column * rows.size());
        AppendColumn(space, *amounts, rows, fills);
      }
    }
    cells.resize((column + 1) * rows.size(), -1);
  }
  return JsonObject()
      .Add("space", request.space)
      .Add("stream", request.stream)
      .Add("from", request.from)
      .Add("to", to)
      .Add("columns", described)
      .Add("rows", rows)
      .Add("fills", fills)
      .Add("cells", cells);
}

}  // namespace startrail::viewer
