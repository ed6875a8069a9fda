#include "proto/graph/graph_codec.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "base/varint.h"

namespace startrail {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they are");

// A word's code has four bits. The low three say how to get its value.
enum Code : uint8_t {
  kAtSameDistance,
  kSame,
  kNext,
  kAtNewDistance,  // in one byte
  kDifference,     // and the three after it: in one to four bytes
  kHasPlace = 8,   // which comes first, in two bytes
};
// In those two bytes: the key follows, in four.
constexpr uint32_t kHasKey = 1 << 15;
constexpr size_t kMostBytesOfWord = 10;

uint32_t ZigZag32(uint32_t number) { return number << 1 ^ (0 - (number >> 31)); }
uint32_t UnZigZag32(uint32_t number) { return number >> 1 ^ (0 - (number & 1)); }

uint32_t Load(const char* bytes) {
  uint32_t number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

}  // namespace

std::string GraphPacker::Pack(std::span<const GraphWord> words) {
  const auto room = std::make_unique_for_overwrite<char[]>(  // NOLINT(*-avoid-c-arrays)
      (words.size() + 1) * (kMostBytesOfWord + 1));
  char* codes = PutVarint(room.get(), words.size());
  char* out = codes + (words.size() + 1) / 2;
  GraphHistory& history = history_;
  uint8_t position = history.position;
  size_t place = history.place;
  const auto pack = [&](const GraphWord& next) __attribute__((always_inline))->uint32_t {
    // GCC would take the pair apart in vector registers, which is slower.
    const auto word = std::bit_cast<uint64_t>(next);
    const auto value = static_cast<uint32_t>(word);
    const auto key = static_cast<uint32_t>(word >> 32);
    const size_t own = GraphHistory::PlaceOf(key);
    const uint16_t expected = std::exchange(history.next_places[place], own);
    place = own;
    const GraphWord last = history.words[own];
    uint32_t code = expected != own ? kHasPlace : 0;
    std::memcpy(out, &own, sizeof(uint16_t));
    // Half of all words are like the last one with their key.
    if (std::bit_cast<uint64_t>(last) == word) {
      out += code / kHasPlace * sizeof(uint16_t);
      positions_[value % positions_.size()] = position;
      history.values[position++] = value;
      return code | kSame;
    }
    history.words[own] = std::bit_cast<GraphWord>(word);
    if (last.key != key) [[unlikely]] {
      const uint64_t both = uint64_t{key} << 16 | kHasKey | own;
      std::memcpy(out, &both, sizeof both);
      out += sizeof key;
      code = kHasPlace;
    }
    out += code / kHasPlace * sizeof(uint16_t);
    const uint32_t difference = value - last.value;
    uint8_t& seen_at = positions_[value % positions_.size()];
    if (history.values[static_cast<uint8_t>(position - history.distances[place])] == value) {
      code |= kAtSameDistance;
    } else if (difference <= 1) {
      code |= kSame + difference;
    } else if (history.values[seen_at] == value) {
      code |= kAtNewDistance;
      *out++ = static_cast<char>(history.distances[place] = position - seen_at);
    } else {
      const uint32_t number = ZigZag32(difference);
      const uint32_t more_bytes = (std::bit_width(number) - 1) / 8;
      code |= kDifference + more_bytes;
      std::memcpy(out, &number, sizeof number);
      out += more_bytes + 1;
    }
    seen_at = position;
    history.values[position++] = value;
    return code;
  };
  size_t i = 0;
  for (; i + 1 < words.size(); i += 2) {
    const uint32_t low = pack(words[i]);
    *codes++ = static_cast<char>(low | pack(words[i + 1]) << 4);
  }
  if (i < words.size()) *codes = static_cast<char>(pack(words[i]));
  history.place = place;
  history.position = position;
  return {room.get(), out};
}

bool GraphUnpacker::Unpack(std::string_view block, std::vector<GraphWord>& words, size_t zeros) {
  const std::optional<uint64_t> count = TakeVarint(block);
  if (!count || *count > kMaxGraphBlockWords || (*count + 1) / 2 > block.size()) return false;
  words.resize(*count + zeros);
  std::ranges::fill(std::span(words).last(zeros), GraphWord());
  // So that the loop need not look for the end.
  if (padded_.size() < block.size() + *count * kMostBytesOfWord)
    padded_.resize(block.size() + *count * kMostBytesOfWord);
  block.copy(padded_.data(), block.size());
  const char* codes = padded_.data();
  const char* in = codes + (*count + 1) / 2;
  GraphHistory& history = history_;
  uint8_t position = history.position;
  size_t place = history.place;
  const auto unpack = [&](uint32_t code) __attribute__((always_inline)) {
    if ((code & kHasPlace) != 0) {
      const uint32_t given = Load(in);
      in += sizeof(uint16_t);
      place = history.next_places[place] = given % GraphHistory::kKeys;
      if ((given & kHasKey) != 0) [[unlikely]] {
        history.words[place].key = Load(in);
        in += sizeof(uint32_t);
      }
    } else {
      place = history.next_places[place];
    }
    GraphWord& last = history.words[place];
    const uint32_t key = last.key;
    code %= kHasPlace;
    uint32_t step = code / kNext;
    if (code >= kAtNewDistance) [[unlikely]] {
      if (code == kAtNewDistance) {
        history.distances[place] = static_cast<uint8_t>(*in++);
        code = kAtSameDistance;
        step = 0;
      } else {
        const uint32_t bytes = code - kDifference + 1;
        step = UnZigZag32(Load(in) & UINT32_MAX >> (32 - 8 * bytes));
        in += bytes;
      }
    }
    // Only the value that is needed is loaded, as the other may have just been stored.
    const uint32_t& earlier =
        history.values[static_cast<uint8_t>(position - history.distances[place])];
    const uint32_t value = (code == kAtSameDistance ? earlier : last.value) + step;
    last.value = history.values[position++] = value;
    return GraphWord{value, key};
  };
  GraphWord* word = words.data();
  for (GraphWord* const end = word + *count / 2 * 2; word != end; word += 2) {
    const auto both = static_cast<uint8_t>(*codes++);
    word[0] = unpack(both % 16);
    word[1] = unpack(both / 16);
  }
  if (*count % 2 != 0) *word = unpack(static_cast<uint8_t>(*codes) % 16);
  history.place = place;
  history.position = position;
  return in == padded_.data() + block.size();
}

}  // namespace startrail
