#include "tools/heap_viewer/heap_view_state.h"

#include <vector>

#include "tools/heap_viewer/snapshot_json.h"

namespace startrail::viewer {

void HeapViewState::Announce() {
  ++version;
  changed.notify_all();
}

bool HeapViewState::Advance() {
  const std::shared_ptr<const ShownEvent> before = player.shown();
  if (!player.Advance()) return false;
  if (player.shown() != before) {
    scripted_version +=
        std::erase_if(scripted, [](const auto& entry) { return !entry.second.is_virtual; });
  }
  return true;
}

void HeapViewState::RemoveSpace(uint32_t space) {
  marks.erase(space);
  scripted_version += scripted.erase(space);
}

void HeapViewState::RemoveVirtualSpaces() {
  for (auto next = scripted.begin(); next != scripted.end();) {
    const auto& [space, content] = *next++;
    if (content.is_virtual) RemoveSpace(space);
  }
}

JsonObject HeapViewState::View() const {
  std::vector<JsonObject> marked;
  for (const auto& [space, each] : marks) {
    std::vector<std::vector<RawJson>> colours;
    for (const auto& [tile, colour] : each.colours) {
      colours.push_back({{JsonText(tile)}, {JsonText(colour)}});
    }
    marked.emplace_back()
        .Add("space", space)
        .Add("tiles", each.tiles)
        .Add("colours", colours)
        .Add("cursor", each.cursor);
  }
  std::vector<JsonObject> filters;
  for (const LayoutFilter& filter : player.filters()) {
    filters.emplace_back()
        .Add("enabled", filter.enabled)
        .Add("period", filter.period)
        .Add("delay", filter.delay_millis)
        .Add("pause", filter.pause);
  }
  std::vector<std::vector<std::string>> facts;
  if (player.history() != nullptr) facts = FactsOf(*player.history());
  return JsonObject()
      .Add("count", player.count())
      .Add("playing", player.playing())
      .Add("eventNames", kLayoutEventNames)
      .Add("filters", filters)
      .Add("marks", marked)
      .Add("facts", facts);
}

}  // namespace startrail::viewer
