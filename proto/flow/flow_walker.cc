#include "proto/flow/flow_walker.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// The decoder takes fewer words than this in the time that it costs to make a stretch of them.
constexpr size_t kFewestStretchWords = 6;

}  // namespace

void FlowWalker::Start(const ChunkWords& words) {
  open_ = {};
  segments_ = words.segments();
  rest_ = words.rest();
  dictionary_ = words.dictionary();
  if (dictionary_ != nullptr) cache_.Use(*dictionary_);
}

const Stretch& FlowWalker::Next(size_t& count, const FlowDecoder& decoder) {
  stretch_.walker = this;
  stack_ = decoder.stack();
  stretch_.depth = stack_.size();
  has_steps_ = false;
  if (open_.empty()) {
    if (!segments_.empty() && dictionary_->length(segments_[0]) <= count && TakeCached(decoder)) {
      segments_ = segments_.subspan(1);
      count -= stretch_.words.size();
      return stretch_;
    }
    OpenNextSegment();
  }

  size_t taken = std::min(count, open_.size());
  stretch_.segment = Stretch::kNoSegment;
  stretch_.usual = false;
  if (taken >= kFewestStretchWords) {
    const size_t usual = reader_.Read(open_.first(taken), stack_);
    stretch_.effect = reader_.effect();
    stretch_.usual = usual >= kFewestStretchWords && decoder.Suits(stretch_.effect);
    taken = stretch_.usual ? usual : kFewestStretchWords;
    has_steps_ = true;
  }
  stretch_.words = open_.first(taken);
  open_ = open_.subspan(taken);
  count -= taken;
  return stretch_;
}

inline bool FlowWalker::TakeCached(const FlowDecoder& decoder) {
  cache_.Prefetch(segments_);
  const SegmentCache::Entry* entry = cache_.Known(segments_[0]);
  if (entry == nullptr || !decoder.Suits(entry->effect())) {
    entry = cache_.Sight(segments_[0], stack_, reader_);
    if (entry == nullptr || !decoder.Suits(entry->effect())) return false;
  }
  stretch_.effect = entry->effect();
  stretch_.words = cache_.WordsOf(*entry);
  stretch_.usual = true;
  stretch_.segment = entry->id;
  stretch_.generation = cache_.generation();
  return true;
}

void FlowWalker::OpenNextSegment() {
  if (segments_.empty()) {
    open_ = std::exchange(rest_, {});
  } else {
    open_ = (*dictionary_)[segments_[0]];
    segments_ = segments_.subspan(1);
  }
}

std::span<const Step> FlowWalker::Steps() {
  if (!std::exchange(has_steps_, true)) reader_.Read(stretch_.words, stack_);
  return reader_.steps();
}

std::span<const uint32_t> FlowWalker::NextWords(size_t& count) {
  if (open_.empty()) OpenNextSegment();
  const std::span<const uint32_t> words = open_.first(std::min(count, open_.size()));
  open_ = open_.subspan(words.size());
  count -= words.size();
  return words;
}

void FlowWalker::Skip(size_t count, FlowDecoder& decoder) {
  FlowVisitor nobody;
  while (TakeSegments(count, decoder, [](uint32_t, size_t) { return true; }) > 0) {
    const Stretch& stretch = Next(count, decoder);
    stretch.usual ? decoder.Apply(stretch.effect) : decoder.Feed(stretch.words, nobody);
  }
}

}  // namespace startrail
