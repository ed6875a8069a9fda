#include "proto/container/segment_codec.h"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace startrail {
namespace {

// A lower code is the length of a new segment.
constexpr size_t kFirstKnownCode = kMaxSegmentWords + 1;
constexpr size_t kCodes = size_t{1} << 16;
// Segments whose words are on their way to the cache.
constexpr size_t kLookAhead = 8;
constexpr size_t kWordsInCacheLine = 16;

template <typename T>
std::string_view BytesOf(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

}  // namespace

void SegmentEncoder::Encode(const PackedWords& words, ChunkBytes& chunk) {
  chunk.words = BytesOf(words.rest);
  if (words.segments.empty()) return;
  if (kFirstKnownCode + known_segments_ + words.segments.size() > kCodes) Restart();
  if (table_.lock() != words.table) {
    table_ = words.table;
    codes_.assign(kCodes, 0);
  }
  chunk.known_segments = known_segments_;
  segments_.clear();
  segment_words_.clear();
  for (const uint16_t number : words.segments) {
    if (codes_[number] != 0) {
      segments_.push_back(codes_[number]);
      continue;
    }
    const std::span<const uint32_t> segment = words.Segment(number);
    segments_.push_back(segment.size());
    segment_words_.insert(segment_words_.end(), segment.begin(), segment.end());
    codes_[number] = kFirstKnownCode + known_segments_++;
  }
  chunk.segments = BytesOf(segments_);
  chunk.segment_words = BytesOf(segment_words_);
}

void SegmentEncoder::Restart() {
  table_.reset();
  known_segments_ = 0;
}

absl::StatusOr<std::span<const uint32_t>> SegmentDecoder::Decode(const ChunkBytes& chunk) {
  const auto malformed = [] { return absl::DataLossError("a chunk's segments are malformed"); };
  if (chunk.known_segments == 0) Forget();
  if (chunk.known_segments != known_.size()) {
    return absl::DataLossError("a chunk repeats segments of the flow that were lost");
  }
  const size_t count = chunk.segments.size() / sizeof(uint16_t);
  if (chunk.segments.size() % sizeof(uint16_t) != 0 || count > kMaxSegmentsInChunk) {
    return malformed();
  }
  const size_t rest = chunk.words.size() / sizeof(uint32_t);
  if (const size_t most = count * kMaxSegmentWords + rest; words_.size() < most) {
    words_.resize(most);
  }
  segments_.resize(count);
  uint32_t* end = words_.data();
  std::string_view unread = chunk.segment_words;
  const auto code_at = [&](size_t i) {
    uint16_t code = 0;
    std::memcpy(&code, chunk.segments.data() + i * sizeof code, sizeof code);
    return code;
  };
  for (size_t i = 0; i < count; ++i) {
    if (const size_t soon = code_at(std::min(i + kLookAhead, count - 1)) - kFirstKnownCode;
        soon < known_.size()) {
      for (size_t at = 0; at <= kMaxSegmentWords; at += kWordsInCacheLine) {
        __builtin_prefetch(known_[soon].words.data() + at);
      }
    }
    const uint16_t code = code_at(i);
    size_t index = code - kFirstKnownCode;
    if (code < kFirstKnownCode) {
      const size_t bytes = code * sizeof(uint32_t);
      index = known_.size();
      if (code == 0 || bytes > unread.size() || kFirstKnownCode + index >= kCodes) {
        return malformed();
      }
      std::memcpy(known_.emplace_back(Segment{{}, code}).words.data(), unread.data(), bytes);
      unread.remove_prefix(bytes);
    }
    if (index >= known_.size()) return malformed();
    // A copy of fixed size is faster, and the next one overwrites what is too much.
    std::memcpy(end, known_[index].words.data(), sizeof(Segment::words));
    end += known_[index].length;
    segments_[i] = {static_cast<uint16_t>(index), static_cast<uint8_t>(known_[index].length)};
  }
  if (!unread.empty()) return malformed();
  chunk.words.copy(reinterpret_cast<char*>(end), chunk.words.size());
  return std::span<const uint32_t>(words_.data(), end + rest);
}

}  // namespace startrail
