#include "proto/flow/chunk_words.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace startrail {

void SegmentDictionary::Clear() {
  static std::atomic<uint64_t> dictionaries = 0;
  serial_ = ++dictionaries;
  lengths_.clear();
}

void SegmentDictionary::Add(std::string_view bytes) {
  const size_t start = lengths_.size() * kMaxSegmentWords;
  if (words_.size() == start) words_.resize(start + kMaxSegmentWords);
  std::memcpy(&words_[start], bytes.data(), bytes.size());
  lengths_.push_back(bytes.size() / sizeof(uint32_t));
}

const uint32_t* SegmentDictionary::SpellOut(std::span<const uint16_t> numbers,
                                            std::span<const uint32_t> rest) const {
  spelt_.resize(std::max(spelt_.size(), numbers.size() * kMaxSegmentWords + rest.size()));
  uint32_t* end = spelt_.data();
  for (const uint16_t number : numbers) {
    // A copy of fixed size is faster, and the next one overwrites what is too much.
    std::memcpy(end, (*this)[number].data(), kMaxSegmentWords * sizeof(uint32_t));
    end += lengths_[number];
  }
  std::ranges::copy(rest, end);
  return spelt_.data();
}

}  // namespace startrail
