// The flow words of a chunk. A trace stores most of them as numbered segments, and they stay that
// way until somebody asks for the words themselves. So a reader that needs no flow, or that takes
// each segment as a whole, never pays for spelling them out.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace startrail {

inline constexpr size_t kMaxSegmentWords = 64;

// The segments that a reader knows, by number.
class SegmentDictionary {
 public:
  SegmentDictionary() { Clear(); }

  void Clear();
  // Takes the bytes of up to kMaxSegmentWords words.
  void Add(std::string_view bytes);

  // A number means the same words for as long as this stays the same, in the whole process.
  uint64_t serial() const { return serial_; }
  size_t size() const { return lengths_.size(); }
  size_t length(uint16_t number) const { return lengths_[number]; }
  std::span<const uint32_t> operator[](uint16_t number) const {
    return {&words_[number * kMaxSegmentWords], lengths_[number]};
  }
  // The words of those segments, and then `rest`. They last until the next call.
  const uint32_t* SpellOut(std::span<const uint16_t> numbers, std::span<const uint32_t> rest) const;

 private:
  uint64_t serial_ = 0;
  std::vector<uint8_t> lengths_;
  std::vector<uint32_t> words_;  // each segment is padded to the longest
  mutable std::vector<uint32_t> spelt_;
};

// Can be used as a std::span<const uint32_t>.
class ChunkWords {
 public:
  ChunkWords() = default;
  template <std::convertible_to<std::span<const uint32_t>> Plain>
  ChunkWords(const Plain& plain)  // NOLINT(google-explicit-constructor)
      : rest_(plain), size_(rest_.size()), data_(rest_.data()) {}
  ChunkWords(const SegmentDictionary& dictionary, std::span<const uint16_t> segments,
             std::span<const uint32_t> rest, size_t size)
      : dictionary_(&dictionary), segments_(segments), rest_(rest), size_(size) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // The words are those of these segments, and then the rest. Without segments there is no
  // dictionary.
  const SegmentDictionary* dictionary() const { return dictionary_; }
  std::span<const uint16_t> segments() const { return segments_; }
  std::span<const uint32_t> rest() const { return rest_; }

  // These spell the words out.
  const uint32_t* data() const {
    if (data_ == nullptr && dictionary_ != nullptr) data_ = dictionary_->SpellOut(segments_, rest_);
    return data_;
  }
  const uint32_t* begin() const { return data(); }
  const uint32_t* end() const { return data() + size_; }
  uint32_t operator[](size_t index) const { return data()[index]; }
  std::span<const uint32_t> subspan(size_t first, size_t count = std::dynamic_extent) const {
    return std::span(data(), size_).subspan(first, count);
  }

 private:
  const SegmentDictionary* dictionary_ = nullptr;
  std::span<const uint16_t> segments_;
  std::span<const uint32_t> rest_;
  size_t size_ = 0;
  mutable const uint32_t* data_ = nullptr;
};

}  // namespace startrail
