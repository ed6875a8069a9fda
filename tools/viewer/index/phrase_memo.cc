#include "tools/viewer/index/phrase_memo.h"

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "base/checksum.h"
#include "tools/viewer/index/catalog.h"

namespace startrail::viewer {
namespace {

// Noting a case costs about as much as feeding its words once more.
constexpr uint32_t kSightingsToNote = 2;
constexpr size_t kBytesPerSighting = 48;
constexpr int kSeriesBits = 4;
static_assert(kFlowSeries <= 1 << kSeriesBits);

// How many phrases ahead their cases, and the phrases themselves, are fetched into the cache.
constexpr size_t kNear = 4;
constexpr size_t kFar = 9;
constexpr size_t kCacheLine = 64;

void PrefetchLines(const void* start, size_t lines) {
  for (size_t line = 0; line < lines; ++line) {
    __builtin_prefetch(static_cast<const char*>(start) + line * kCacheLine);
  }
}

uint64_t AwaitedOperands(const FlowDecoder::State& state) {
  return state.awaiting_operands == 0
             ? 0
             : uint64_t{state.first_operand} << 32 | state.awaiting_operands;
}

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

}  // namespace

void PhraseMemo::Use(const PhraseBook& book) {
  if (std::exchange(book_number_, book.number()) != book.number()) phrases_.clear();
  book_ = &book;
  phrases_.resize(book.size());
}

inline bool PhraseMemo::Suits(Case& known, const ThreadStack& thread) {
  const size_t count = known.frames_before;
  const size_t depth = thread.contexts.size();
  if (depth < count) return false;
  const Frame* const frames = thread.state.stack.data() + depth - count;
  const Key* const contexts = thread.contexts.data() + depth - count;
  uint64_t differences =
      (known.operands_before ^ AwaitedOperands(thread.state)) | (known.lane ^ thread.lane);
  for (size_t i = 0; i < count; ++i) {
    const Place place = known.before()[i];
    differences |= (place.last ^ frames[i].last) | (place.context ^ contexts[i]) |
                   static_cast<uint32_t>(frames[i].reached);
  }
  return differences == 0;
}

inline void PhraseMemo::Run(Case& known, const ThreadStack& thread) {
  if (known.runs++ == 0) unpaid_[known.lane].push_back(&known);
  mark_[kBytecodes] += known.bytecodes;
  mark_[kCalls] += known.calls;
  mark_[kBytes] += known.bytes;

  FlowDecoder::State& state = thread.state;
  state.awaiting_operands = static_cast<Token>(known.operands_after);
  state.first_operand = known.operands_after >> 32;
  const size_t below = state.stack.size() - known.frames_before;
  // The lowest frame that a phrase looks at outlasts it.
  thread.least_depth = std::min(thread.least_depth, below + 1);
  state.stack.resize(below + known.frames_after);
  thread.contexts.resize(below + known.frames_after);
  Frame* frame = &state.stack[below];
  Key* context = &thread.contexts[below];
  for (const NewFrame& after : std::span(known.after(), known.frames_after)) {
    *frame++ = {after.method, after.place.last, false};
    *context++ = after.place.context;
  }

  Visit* const visits = known.visit();
  if (std::exchange(known.epoch, epoch_) != epoch_) {
    const auto varies = [](const Visit& visit) { return visit.target->varies; };
    known.varying = std::partition(visits + known.varying, visits + known.visits, varies) - visits;
  }
  for (Visit& visit : std::span(visits, known.varying)) {
    visit.missed += visit.target->key != visit.first ? 1 : 0;
    visit.target->key = visit.last;
    visit.target->id = visit.last_id;
  }
}

void PhraseMemo::Repeat(std::span<const uint16_t>& phrases, uint64_t& room,
                        const ThreadStack& thread) {
  for (; !phrases.empty(); phrases = phrases.subspan(1)) {
    if (phrases.size() > kFar) {
      __builtin_prefetch(&phrases_[phrases[kFar]]);
      if (const Case* soon = phrases_[phrases[kNear]].latest) PrefetchLines(soon, 5);
    }
    Phrase& phrase = phrases_[phrases.front()];
    if (phrase.length == 0) Study(phrase, (*book_)[phrases.front()]);
    if (phrase.length > room) return;
    if (phrase.latest == nullptr || !Suits(*phrase.latest, thread)) {
      Case* const found = Find(phrase, thread);
      if (found == nullptr) return;
      phrase.latest = found;
    }
    Run(*phrase.latest, thread);
    room -= phrase.length;
  }
}

void PhraseMemo::Study(Phrase& phrase, std::span<const uint32_t> words) const {
  phrase.length = words.size();
  phrase.checksum =
      ChecksumOf(std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
  int level = 0;
  int lowest = 0;
  for (const uint32_t word : words) {
    if ((word & kOperandBit) != 0) continue;
    // No word of another kind than kPath is a token.
    const Path* const path = tables_.Find(word);
    if (path == nullptr) return;
    level += ((path->flags & FlowNode::kEnters) != 0 ? 1 : 0) -
             ((path->flags & FlowNode::kLeaves) != 0 ? 1 : 0);
    lowest = std::min(lowest, level);
  }
  phrase.frames_before = 1 - lowest;
  phrase.frames_after = 1 - lowest + level;
}

PhraseMemo::Case* PhraseMemo::Find(const Phrase& phrase, const ThreadStack& thread) {
  const std::vector<Frame>& stack = thread.state.stack;
  if (phrase.frames_before == 0 || stack.size() < phrase.frames_before) return nullptr;
  uint64_t hash = Mix(Mix(phrase.checksum, thread.lane), AwaitedOperands(thread.state));
  for (size_t i = stack.size() - phrase.frames_before; i < stack.size(); ++i) {
    if (stack[i].reached) return nullptr;
    hash = Mix(hash, uint64_t{stack[i].last} << 32 | thread.contexts[i]);
  }
  Sightings& sightings = sightings_[hash];
  if (Case* const known = sightings.noted) {
    return known->checksum == phrase.checksum && Suits(*known, thread) ? known : nullptr;
  }
  if (++sightings.count == 1) memory_ += kBytesPerSighting;
  if (sightings.count == kSightingsToNote) StartNote(phrase, thread, sightings);
  return nullptr;
}

void PhraseMemo::StartNote(const Phrase& phrase, const ThreadStack& thread, Sightings& sightings) {
  noting_ = true;
  draft_ = {.checksum = phrase.checksum,
            .operands_before = AwaitedOperands(thread.state),
            .lane = thread.lane,
            .frames_before = phrase.frames_before,
            .frames_after = phrase.frames_after};
  draft_sightings_ = &sightings;
  draft_start_ = mark_;
  frames_below_ = thread.contexts.size() - phrase.frames_before;
  before_.clear();
  visits_.clear();
  cells_.clear();
  for (size_t i = frames_below_; i < thread.contexts.size(); ++i) {
    before_.push_back({thread.state.stack[i].last, thread.contexts[i]});
  }
}

void PhraseMemo::NoteCount(SeriesId series, Key key, uint64_t amount) {
  const uint32_t counter = key << kSeriesBits | series;
  uint8_t& guess = cell_guesses_[Mix(0, counter) % cell_guesses_.size()];
  const bool again = guess < cells_.size() && cells_[guess].counter == counter;
  Cell& cell = again ? cells_[guess] : cells_.emplace_back(Cell{counter, 0});
  guess = &cell - cells_.data();
  if (counter >> kSeriesBits != key || amount > UINT32_MAX - cell.amount) Abandon();
  cell.amount += amount;
}

bool PhraseMemo::NoteFirstVisit(Target& target, SeriesId misses) {
  const bool first = target.visit >= visits_.size() || visits_[target.visit].target != &target;
  if (first) {
    target.visit = visits_.size();
    visits_.push_back({.target = &target, .first = target.key, .misses = misses});
  }
  visits_[target.visit].last = target.key;
  visits_[target.visit].last_id = target.id;
  return first;
}

void PhraseMemo::EndNote(const ThreadStack& thread) {
  const std::vector<Frame>& stack = thread.state.stack;
  // There is a frame more if one was entered before the recording began.
  if (!std::exchange(noting_, false) || stack.size() != frames_below_ + draft_.frames_after) return;
  draft_.operands_after = AwaitedOperands(thread.state);
  draft_.bytecodes = mark_[kBytecodes] - draft_start_[kBytecodes];
  draft_.calls = mark_[kCalls] - draft_start_[kCalls];
  draft_.bytes = mark_[kBytes] - draft_start_[kBytes];
  draft_.visits = visits_.size();
  draft_.cells = cells_.size();
  const size_t size = sizeof(Case) + before_.size() * sizeof(Place) +
                      draft_.frames_after * sizeof(NewFrame) + visits_.size() * sizeof(Visit) +
                      cells_.size() * sizeof(Cell);
  Case& noted = *new (cases_.allocate(size, kCacheLine)) Case(draft_);
  std::uninitialized_copy(before_.begin(), before_.end(), noted.before());
  for (size_t i = frames_below_; i < stack.size(); ++i) {
    new (noted.after() + i - frames_below_)
        NewFrame{stack[i].method, {stack[i].last, thread.contexts[i]}};
  }
  std::uninitialized_copy(visits_.begin(), visits_.end(), noted.visit());
  std::uninitialized_copy(cells_.begin(), cells_.end(), noted.cell());
  draft_sightings_->noted = &noted;
  memory_ += size + kCacheLine / 2;
}

void PhraseMemo::PayOut(Lane lane) {
  const auto unpaid = unpaid_.extract(lane);
  if (unpaid.empty()) return;
  const std::vector<Case*>& cases = unpaid.mapped();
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

std::optional<Lane> PhraseMemo::AnyUnpaidLane() const {
  return unpaid_.empty() ? std::nullopt : std::optional(unpaid_.begin()->first);
}

void PhraseMemo::Clear() {
  for (Phrase& phrase : phrases_) phrase.latest = nullptr;
  sightings_.clear();
  cases_.release();
  memory_ = 0;
}

}  // namespace startrail::viewer
