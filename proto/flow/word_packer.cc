#include "proto/flow/word_packer.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

#include "base/resource_limits.h"
#include "proto/flow/words.h"

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define STARTRAIL_ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default"), flatten))
#else
#define STARTRAIL_ALSO_FOR_AVX2
#endif

// Every loop over a segment has a fixed length and no branch, so that it compiles to vector code.
namespace startrail {
namespace {

// Shorter segments repeat more often, but it is their number that costs time.
constexpr uint32_t kMinSegmentWords = 48;
constexpr int kLengthBits = 6;
constexpr uint32_t kMaxSegments = 48 << 10;
constexpr int kSlotBits = 18;
constexpr int kMaxProbes = 8;
// Enough to hide the time that memory takes to answer a prefetch.
constexpr size_t kBatch = 32;

// A window on this keeps the first words of a segment, and zeroes the others.
constexpr auto kMasks = [] {
  std::array<uint32_t, 2 * kMaxSegmentWords> masks{};
  std::fill_n(masks.begin(), kMaxSegmentWords, ~0U);
  return masks;
}();

constexpr auto kHashFactors = [] {
  std::array<uint32_t, kMaxSegmentWords> factors{};
  uint64_t state = 1;
  for (uint32_t& factor : factors) {
    state = state * 6364136223846793005 + 1442695040888963407;
    factor = state >> 32 | 1;
  }
  return factors;
}();

// A segment in place. It must be followed by enough words to make up the longest.
class Candidate {
 public:
  Candidate() = default;
  // It ends before the highest token that it can, and so keeps each token with its operands. As
  // that depends on content alone, two passes over a stretch soon cut it alike, wherever they
  // began.
  explicit Candidate(const uint32_t* words) : words_(words) {
    uint32_t highest = 0;
    for (uint32_t i = kMinSegmentWords; i < kMaxSegmentWords; ++i) {
      highest = std::max(highest,
                         (~words[i] & kOperandBit) | (words[i] << kLengthBits & ~kOperandBit) | i);
    }
    length_ = highest % kMaxSegmentWords;
    uint32_t sum = 0;
    for (size_t i = 0; i < kMaxSegmentWords; ++i) sum += (*this)[i] * kHashFactors[i];
    slot_ = (sum ^ sum >> 15) * kHashFactors[0] >> (32 - kSlotBits);
  }

  uint32_t operator[](size_t i) const { return words_[i] & kMasks[kMaxSegmentWords - length_ + i]; }
  size_t length() const { return length_; }
  size_t slot() const { return slot_; }

 private:
  const uint32_t* words_ = nullptr;
  size_t length_ = 0;
  size_t slot_ = 0;
};

}  // namespace

// A hash table that only grows, without locks. Two threads may add the same segment.
class SegmentTable {
 public:
  // Not from malloc, which would keep a dead table's memory in each thread's arena in turn.
  SegmentTable()
      : storage_(static_cast<Storage*>(mmap(nullptr, sizeof(Storage), PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (storage_ == MAP_FAILED) throw std::bad_alloc();
    madvise(storage_, sizeof(Storage), MADV_HUGEPAGE);  // lookups land all over it
  }
  SegmentTable(const SegmentTable&) = delete;
  SegmentTable& operator=(const SegmentTable&) = delete;
  ~SegmentTable() { munmap(storage_, sizeof(Storage)); }

  std::span<const uint32_t> Words(uint16_t number) const {
    const auto& padded = storage_->segments[number];
    return {padded.begin(), std::find(padded.begin() + kMinSegmentWords, padded.end(), 0)};
  }

  // Whether there may be too little room for the segments of that many words.
  bool IsFullFor(size_t words) const { return used() + words / kMinSegmentWords >= room_; }
  size_t memory() const { return sizeof storage_->slots + used() * sizeof storage_->segments[0]; }

  // Adds to `packed`, and gives the words that are left.
  STARTRAIL_ALSO_FOR_AVX2
  std::span<const uint32_t> Cut(std::span<const uint32_t> words, PackedWords& packed) {
    std::array<Candidate, kBatch> batch;
    while (words.size() >= kMaxSegmentWords &&
           packed.segments.size() + kBatch <= kMaxSegmentsInChunk) {
      size_t count = 0;
      for (size_t at = 0; count < kBatch && at + kMaxSegmentWords <= words.size(); ++count) {
        batch[count] = Candidate(&words[at]);
        __builtin_prefetch(&storage_->slots[batch[count].slot()]);
        at += batch[count].length();
      }
      for (size_t i = 0; i < count; ++i) Prefetch(NumberIn(batch[i].slot()));
      for (size_t i = 0; i < count; ++i) {
        const uint32_t number = Intern(batch[i], packed);
        if (number == 0) return words;
        packed.segments.push_back(number);
        words = words.subspan(batch[i].length());
      }
    }
    return words;
  }

 private:
  static constexpr size_t kCacheLine = 64;
  struct alignas(kCacheLine) Storage {
    std::array<std::array<uint32_t, kMaxSegmentWords>, kMaxSegments> segments;  // from 1
    std::array<uint16_t, (size_t{1} << kSlotBits) + kMaxProbes> slots;
  };

  size_t used() const { return std::min(next_.load(std::memory_order_relaxed), kMaxSegments); }
  uint16_t NumberIn(size_t slot) const {
    return std::atomic_ref(storage_->slots[slot]).load(std::memory_order_acquire);
  }

  void Prefetch(uint16_t number) const {
    for (size_t i = 0; i < kMaxSegmentWords; i += kCacheLine / sizeof(uint32_t)) {
      __builtin_prefetch(&storage_->segments[number][i]);
    }
  }

  // Gives 0 if there is no room.
  uint32_t Intern(const Candidate& candidate, PackedWords& packed) {
    size_t slot = candidate.slot();
    for (uint16_t number = 0;
         slot < candidate.slot() + kMaxProbes - 1 && (number = NumberIn(slot)) != 0; ++slot) {
      const auto& known = storage_->segments[number];
      uint32_t difference = 0;
      for (size_t i = 0; i < kMaxSegmentWords; ++i) difference |= known[i] ^ candidate[i];
      if (difference == 0) return number;
    }
    const uint32_t number = next_.fetch_add(1, std::memory_order_relaxed);
    if (number >= kMaxSegments) return 0;
    for (size_t i = 0; i < kMaxSegmentWords; ++i) storage_->segments[number][i] = candidate[i];
    std::atomic_ref(storage_->slots[slot]).store(number, std::memory_order_release);
    ++packed.new_segments;
    return number;
  }

  const size_t room_ = kMaxSegments / ResourceLimits::Own().buffer_divisor();
  Storage* storage_;
  std::atomic<uint32_t> next_ = 1;
};

std::span<const uint32_t> PackedWords::Segment(uint16_t number) const {
  return table->Words(number);
}

void PackedWords::Unpack(std::vector<uint32_t>& words) const {
  words.clear();
  for (const uint16_t number : segments) {
    const std::span<const uint32_t> segment = Segment(number);
    words.insert(words.end(), segment.begin(), segment.end());
  }
  words.insert(words.end(), rest.begin(), rest.end());
}

size_t PackedWords::memory() const {
  return segments.capacity() * sizeof(uint16_t) + rest.capacity() * sizeof(uint32_t);
}

WordPacker::WordPacker() = default;
WordPacker::~WordPacker() = default;

PackedWords WordPacker::Pack(std::span<const uint32_t> words) {
  PackedWords packed;
  packed.size = words.size();
  if (words.size() >= kMaxSegmentWords) {
    const size_t packable = std::min(words.size(), kMaxSegmentsInChunk * kMinSegmentWords);
    std::shared_ptr<SegmentTable> table = Table(nullptr);
    if (table->IsFullFor(packable)) table = Table(table.get());
    packed.segments.reserve(packable / kMinSegmentWords);
    words = table->Cut(words, packed);
    packed.table = std::move(table);
  }
  packed.rest.assign(words.begin(), words.end());
  return packed;
}

std::shared_ptr<SegmentTable> WordPacker::Table(const SegmentTable* full) {
  const std::lock_guard lock(mutex_);
  if (table_.get() == full) {
    if (table_ != nullptr) older_tables_.push_back(table_);
    table_ = std::make_shared<SegmentTable>();
  }
  std::erase_if(older_tables_, [](const auto& table) { return table.expired(); });
  // The older ones are as good as full.
  const uint64_t older = older_tables_.size() * kMaxSegments * kMaxSegmentWords * sizeof(uint32_t);
  peak_bytes_ = std::max(peak_bytes_, older + table_->memory());
  return table_;
}

void WordPacker::Clear() {
  const std::lock_guard lock(mutex_);
  table_ = nullptr;
}

uint64_t WordPacker::peak_bytes() const {
  const std::lock_guard lock(mutex_);
  return peak_bytes_;
}

}  // namespace startrail
