#include "tools/viewer/index/segment_counts.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "tools/viewer/index/catalog.h"

namespace startrail::viewer {
namespace {

// Noting a case costs about as much as feeding its words once more.
constexpr uint32_t kSightingsToNote = 2;
constexpr size_t kBytesPerSighting = 48;
constexpr int kSeriesBits = 4;
static_assert(kFlowSeries <= 1 << kSeriesBits);

// How many cases ahead their cells are fetched into the processor's cache.
constexpr size_t kNear = 4;
constexpr size_t kCacheLine = 64;

void PrefetchLines(const void* start, size_t lines) {
  for (size_t line = 0; line < lines; ++line) {
    __builtin_prefetch(static_cast<const char*>(start) + line * kCacheLine);
  }
}

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

}  // namespace

bool SegmentCounts::Repeat(const Stretch& stretch, const std::vector<Frame>& stack,
                           std::vector<Key>& contexts, ThreadIndex thread_index) {
  const size_t reach = stretch.effect.reach();
  if (contexts.size() < reach) return false;
  const uint64_t segment = stretch.generation << 32 | stretch.segment;
  const std::span<const Frame> frames = std::span(stack).last(reach);
  const std::span<const Key> keys = std::span(contexts).last(reach);
  const auto suits = [&](Case* known) {
    if (known == nullptr || known->segment != segment) return false;
    uint32_t differences = known->thread_index ^ thread_index;
    for (size_t i = 0; i < reach; ++i) {
      differences |=
          (known->before()[i].last ^ frames[i].last) | (known->before()[i].context ^ keys[i]);
    }
    return differences == 0;
  };
  // Code repeats itself, so the case that was prefetched for this turn is mostly the right one.
  const Case* const earlier = recent_[runs_ % recent_.size()];
  const bool foreseen = earlier != nullptr && suits(earlier->later);
  Case* known = foreseen ? earlier->later : latest_.Of(stretch);
  if (!foreseen && !suits(known)) {
    uint64_t hash = Mix(Mix(0, segment), thread_index);
    for (size_t i = 0; i < reach; ++i) hash = Mix(hash, uint64_t{frames[i].last} << 32 | keys[i]);
    Sightings& sightings = sightings_[hash];
    if (!suits(sightings.noted)) {
      if (++sightings.count == 1) memory_ += kBytesPerSighting;
      if (sightings.count != kSightingsToNote) return false;
      const size_t left = reach - stretch.effect.resumed.size() + stretch.effect.left.size();
      StartNote({.segment = segment,
                 .thread_index = thread_index,
                 .frames_before = static_cast<uint8_t>(reach),
                 .frames_after = static_cast<uint8_t>(left)},
                sightings);
      for (size_t i = 0; i < reach; ++i) before_.push_back({frames[i].last, keys[i]});
      return false;
    }
    known = latest_.Of(stretch) = sightings.noted;
  }
  Run(*known, contexts);
  return true;
}

void SegmentCounts::StartNote(const Case& draft, Sightings& sightings) {
  noting_ = true;
  draft_ = draft;
  draft_sightings_ = &sightings;
  draft_start_ = position_;
  before_.clear();
  visits_.clear();
  cells_.clear();
}

inline void SegmentCounts::Run(Case& known, std::vector<Key>& contexts) {
  if (known.later != nullptr) PrefetchLines(known.later, 4);
  Case*& earlier = recent_[runs_++ % recent_.size()];
  if (earlier != nullptr) earlier->later = &known;
  earlier = &known;

  if (known.runs++ == 0) unflushed_[known.thread_index].push_back(&known);
  position_[kBytecodes] += known.bytecodes;
  position_[kCalls] += known.calls;
  position_[kBytes] += known.bytes;
  const size_t below = contexts.size() - known.frames_before;
  contexts.resize(below + known.frames_after);
  for (size_t i = 0; i < known.frames_after; ++i) contexts[below + i] = known.after()[i].context;

  Visit* const visits = known.visit();
  if (std::exchange(known.varied_targets, varied_targets_) != varied_targets_) {
    const auto varies = [](const Visit& visit) { return visit.target->varies; };
    known.varying = std::partition(visits + known.varying, visits + known.visits, varies) - visits;
  }
  for (Visit& visit : std::span(visits, known.varying)) {
    visit.missed += visit.target->id != visit.first_id ? 1 : 0;
    visit.target->key = visit.last;
    visit.target->id = visit.last_id;
  }
}

void SegmentCounts::NoteCount(SeriesId series, Key key, uint64_t amount) {
  const uint32_t counter = key << kSeriesBits | series;
  uint8_t& guess = cell_guesses_[Mix(0, counter) % cell_guesses_.size()];
  const bool again = guess < cells_.size() && cells_[guess].counter == counter;
  Cell& cell = again ? cells_[guess] : cells_.emplace_back(Cell{counter, 0});
  guess = &cell - cells_.data();
  if (counter >> kSeriesBits != key || amount > UINT32_MAX - cell.amount) noting_ = false;
  cell.amount += amount;
}

bool SegmentCounts::NoteFirstVisit(Target& target, SeriesId misses) {
  const bool first = target.visit >= visits_.size() || visits_[target.visit].target != &target;
  if (first) {
    target.visit = visits_.size();
    visits_.push_back(
        {.target = &target, .first_id = target.id, .first = target.key, .misses = misses});
  }
  visits_[target.visit].last = target.key;
  visits_[target.visit].last_id = target.id;
  return first;
}

void SegmentCounts::EndNote(const std::vector<Key>& contexts) {
  if (!std::exchange(noting_, false)) return;
  draft_.bytecodes = position_[kBytecodes] - draft_start_[kBytecodes];
  draft_.calls = position_[kCalls] - draft_start_[kCalls];
  draft_.bytes = position_[kBytes] - draft_start_[kBytes];
  draft_.visits = visits_.size();
  draft_.cells = cells_.size();
  const size_t size = sizeof(Case) + (before_.size() + draft_.frames_after) * sizeof(Place) +
                      visits_.size() * sizeof(Visit) + cells_.size() * sizeof(Cell);
  Case& noted = *new (cases_.allocate(size, kCacheLine)) Case(draft_);
  std::uninitialized_copy(before_.begin(), before_.end(), noted.before());
  Place* after = noted.after();
  for (const Key context : std::span(contexts).last(noted.frames_after))
    new (after++) Place{0, context};
  std::uninitialized_copy(visits_.begin(), visits_.end(), noted.visit());
  std::uninitialized_copy(cells_.begin(), cells_.end(), noted.cell());
  draft_sightings_->noted = &noted;
  memory_ += size + kCacheLine / 2;
}

void SegmentCounts::Flush(ThreadIndex thread_index) {
  const auto unflushed = unflushed_.extract(thread_index);
  if (unflushed.empty()) return;
  const std::vector<Case*>& cases = unflushed.mapped();
  for (size_t i = 0; i < cases.size(); ++i) {
    if (i + kNear < cases.size()) {
      __builtin_prefetch(cases[i + kNear]);
      PrefetchLines(cases[i + kNear / 2]->cell(), 6);
    }
    const uint64_t runs = std::exchange(cases[i]->runs, 0);
    for (Visit& visit : std::span(cases[i]->visit(), cases[i]->varying)) {
      if (visit.missed != 0)
        counters_[visit.misses].Add(visit.first, std::exchange(visit.missed, 0));
    }
    for (const Cell cell : std::span(cases[i]->cell(), cases[i]->cells)) {
      counters_[cell.counter % (1U << kSeriesBits)].Add(cell.counter >> kSeriesBits,
                                                        cell.amount * runs);
    }
  }
}

std::optional<ThreadIndex> SegmentCounts::AnyUnflushedThread() const {
  return unflushed_.empty() ? std::nullopt : std::optional(unflushed_.begin()->first);
}

void SegmentCounts::Clear() {
  latest_ = {};
  recent_ = {};
  sightings_.clear();
  cases_.release();
  memory_ = 0;
}

}  // namespace startrail::viewer
