// What the tests of heap layouts ask of traces and snapshots.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/heap/heap_layout.h"
#include "tests/end_to_end/events/records.h"

namespace startrail {

inline constexpr int64_t kMegabyte = 1 << 20;

// Fails the test unless the bytes decode, and the totals are those of the tiles.
HeapLayout CheckedLayout(std::string_view bytes);
std::vector<HeapLayout> LayoutsOf(const std::string& trace);

std::string KindOf(const LayoutSpace& space, size_t tile);
int64_t UsedOf(const LayoutSpace& space, size_t tile);
// A line of the summary, added up over all spaces.
int64_t Total(const HeapLayout& layout, const std::string& name);

bool Has(const std::string& text, std::string_view part);
bool HasShenandoah();

}  // namespace startrail
