#include "proto/container/segment_codec.h"

#include <string_view>

namespace startrail {
namespace {

// A lower code is the length of a new segment.
constexpr size_t kFirstKnownCode = kMaxSegmentWords + 1;
constexpr size_t kCodes = size_t{1} << 16;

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

absl::StatusOr<ChunkWords> SegmentDecoder::Decode(const ChunkBytes& chunk) {
  const auto malformed = [] { return absl::DataLossError("a chunk's segments are malformed"); };
  if (chunk.known_segments == 0) Forget();
  if (chunk.known_segments != known_.size()) {
    return absl::DataLossError("a chunk repeats segments of the flow that were lost");
  }
  const size_t count = chunk.segments.size() / sizeof(uint16_t);
  if (chunk.segments.size() % sizeof(uint16_t) != 0 || count > kMaxSegmentsInChunk) {
    return malformed();
  }
  numbers_.resize(count);
  chunk.segments.copy(reinterpret_cast<char*>(numbers_.data()), chunk.segments.size());
  std::string_view unread = chunk.segment_words;
  size_t size = 0;
  for (uint16_t& number : numbers_) {
    if (number < kFirstKnownCode) {
      const size_t bytes = number * sizeof(uint32_t);
      if (number == 0 || bytes > unread.size() || kFirstKnownCode + known_.size() >= kCodes) {
        return malformed();
      }
      number = known_.size();
      known_.Add(unread.substr(0, bytes));
      unread.remove_prefix(bytes);
    } else {
      number -= kFirstKnownCode;
      if (number >= known_.size()) return malformed();
    }
    size += known_.length(number);
  }
  if (!unread.empty()) return malformed();
  rest_.resize(chunk.words.size() / sizeof(uint32_t));
  chunk.words.copy(reinterpret_cast<char*>(rest_.data()), chunk.words.size());
  return ChunkWords(known_, numbers_, rest_, size + rest_.size());
}

}  // namespace startrail
