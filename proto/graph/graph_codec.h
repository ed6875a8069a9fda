// Packs one log's graph words into blocks of bytes. Each word is foretold from those before it, in
// this block and in the log's earlier ones, so a loop gives the same few bytes on every turn, even
// over new objects. docs/format.md has the layout.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "proto/graph/graph_words.h"

namespace startrail {

inline constexpr size_t kMaxGraphBlockWords = size_t{1} << 16;

// What both sides remember. It starts as zeros.
struct GraphHistory {
  static constexpr size_t kKeys = size_t{1} << 13;
  static constexpr size_t kValues = 256;

  static uint16_t PlaceOf(uint32_t key) { return (key ^ key >> 13) % kKeys; }

  // The first three are by place.
  std::array<uint16_t, kKeys> next_places;
  std::array<GraphWord, kKeys> words;
  std::array<uint8_t, kKeys> distances;  // how many words back its value last was
  std::array<uint32_t, kValues> values;
  uint16_t place;
  uint8_t position;
};

class GraphPacker {
 public:
  std::string Pack(std::span<const GraphWord> words);
  // For a new log. It runs on a program's thread, whose stack may have no room for a second packer.
  void Reset() { std::construct_at(this); }

 private:
  GraphHistory history_ = {};
  std::array<uint8_t, 2048> positions_ = {};  // in the history, by a value's low bits
};

class GraphUnpacker {
 public:
  // Replaces `words`, and ends them with `zeros` empty ones. False if the block makes no sense,
  // after which no later one does.
  bool Unpack(std::string_view block, std::vector<GraphWord>& words, size_t zeros = 0);

 private:
  GraphHistory history_ = {};
  std::string padded_;
};

}  // namespace startrail
