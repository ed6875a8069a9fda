// All that the page and the scripts both see and change.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>

#include "tools/heap_viewer/player.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {

struct TileMarks {
  std::set<uint32_t> tiles;
  std::map<uint32_t, std::string> colours;  // #rrggbb; a tile keeps its own while it is not marked
  int64_t cursor = -1;
};

// A virtual space, or a script's changes to one of the heap's, which last until the next event.
struct ScriptedSpace {
  std::string json;
  bool is_virtual = false;
};

struct HeapViewState {
  using Lock = std::unique_lock<std::mutex>;

  // Wakes those who wait for a change.
  void Announce();
  // Player::Advance, and what follows from a new event.
  bool Advance();
  void RemoveSpace(uint32_t space);
  void RemoveVirtualSpaces();
  // What the page and the scripts both get, but for the event itself.
  JsonObject View() const;

  std::mutex mutex;  // guards all the rest
  std::condition_variable changed;
  uint64_t version = 1;
  Player player;
  std::map<uint32_t, TileMarks> marks;  // by space
  std::map<uint32_t, ScriptedSpace> scripted;
  uint64_t scripted_version = 1;
};

// From the JSON that View gives. It throws as the JSON library does.
template <typename Json>
LayoutFilters ReadFilters(const Json& list) {
  const auto number = [](const Json& value) {
    const auto wide = value.template get<double>();
    if (wide < 0 || wide > UINT32_MAX) throw std::out_of_range("a filter's number is out of range");
    return static_cast<uint32_t>(wide);
  };
  LayoutFilters filters;
  for (size_t type = 0; type < filters.size(); ++type) {
    const Json& each = list.at(type);
    filters[type] = {each.at("enabled"), number(each.at("period")), number(each.at("delay")),
                     each.at("pause")};
  }
  return filters;
}

}  // namespace startrail::viewer
