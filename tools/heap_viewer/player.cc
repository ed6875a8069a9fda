#include "tools/heap_viewer/player.h"

#include <algorithm>
#include <utility>

#include "tools/heap_viewer/snapshot_json.h"

namespace startrail::viewer {

void Player::Open(std::shared_ptr<History> history, size_t first, bool filtered, bool playing) {
  SetLink(nullptr);
  if (history != history_) shown_.reset();
  history_ = std::move(history);
  filtered_ = filtered;
  moves_ = {first};
  next_ = paced_until_ = first;
  playing_ = playing;
  due_ = {};
  skipped_ = {};
}

void Player::SetLink(LiveLink* link) {
  if (connected()) {
    LayoutFilters filters = filters_;
    for (LayoutFilter& filter : filters) filter.pause = false;
    link_->Command().SetFilters(filters).IgnoreError();
    link_->Command().Resume();
  }
  link_ = link;
  if (link_ == nullptr) return;
  link_->Command().SetFilters(filters_).IgnoreError();
}

void Player::Play() {
  if (playing_ || history_ == nullptr) return;
  if (!moves_.empty() && moves_.back() >= count() && shown_ != nullptr) moves_.pop_back();
  playing_ = true;
  paced_until_ = count();
  due_ = {};
  if (connected()) link_->Command().Resume();
}

void Player::PlayFromStart() {
  moves_.clear();
  next_ = 0;
  Play();
}

void Player::Pause() {
  if (std::exchange(playing_, false) && holds_jvm_ && connected()) link_->Command().Pause();
}

std::optional<size_t> Player::Step(bool forward) {
  if (shown_ == nullptr) return std::nullopt;
  Pause();
  const size_t from = moves_.empty() ? shown_->index : moves_.back();
  if (!forward) return from == 0 ? std::nullopt : Seek(from - 1, true);
  if (from + 1 < count()) return Seek(from + 1, true);
  if (from < count() && connected()) moves_.push_back(from + 1);
  return std::nullopt;
}

std::optional<size_t> Player::Seek(size_t index, bool after_other_moves) {
  if (index >= count() || moves_.size() >= kMaxMoves) return std::nullopt;
  Pause();
  if (!after_other_moves) moves_.clear();
  if (!moves_.empty() && moves_.back() >= count()) moves_.pop_back();
  moves_.push_back(index);
  return index;
}

absl::Status Player::SetFilters(const LayoutFilters& filters) {
  if (absl::Status status = CheckFilters(filters); !status.ok()) return status;
  if (filters == filters_) return absl::OkStatus();
  filters_ = filters;
  due_ = std::min(due_, Clock::now() + std::chrono::seconds(1));
  return connected() ? link_->Command().SetFilters(filters) : absl::OkStatus();
}

void Player::SetHoldsJvm(bool holds) {
  if (std::exchange(holds_jvm_, holds) == holds || playing_ || !connected()) return;
  if (holds) return link_->Command().Pause();
  link_->Command().Resume();
}

size_t Player::destination() const {
  if (moving()) return std::min(moves_.back(), count() - 1);
  return shown_ != nullptr ? shown_->index : 0;
}

const LayoutFilter& Player::FilterAt(size_t index) const {
  return filters_[static_cast<size_t>(history_->EventAt(index))];
}

bool Player::Passes(size_t index) {
  if (filtered_) return true;
  const auto type = static_cast<size_t>(history_->EventAt(index));
  if (!filters_[type].enabled || ++skipped_[type] < filters_[type].period) return false;
  skipped_[type] = 0;
  return true;
}

bool Player::ExpectsMore() const {
  if (link_ == nullptr) return false;
  const LiveLink::Status status = link_->status();
  return status.ended.empty() && !(status.obeyed && status.state.run == RunState::kPaused);
}

bool Player::Advance() {
  // Asked first: once a JVM is known to be held or gone, all that it sent is in the history.
  const bool expects_more = ExpectsMore();
  const size_t known = count();
  if (!moves_.empty() && moves_.front() < known) {
    Show(moves_.front());
    moves_.pop_front();
    return true;
  }
  if (!playing_) {
    // A step waits for an event, which a JVM that is held would never send.
    if (!moves_.empty() && !expects_more && connected()) link_->Command().Step();
    return false;
  }
  if (next_ >= known) {
    playing_ = expects_more;
    return !playing_;
  }
  if (Clock::now() < due_) return false;
  while (next_ < known && !Passes(next_)) ++next_;
  if (next_ == known) return true;
  const size_t index = next_;
  Show(index);
  std::chrono::microseconds wait{};
  if (rate_ != 0 && index + 1 < paced_until_) wait = std::chrono::microseconds(1'000'000 / rate_);
  if (!filtered_ && !ignores_delays_) {
    wait += std::chrono::milliseconds(FilterAt(index).delay_millis);
  }
  due_ = Clock::now() + wait;
  if (FilterAt(index).pause) Pause();
  return true;
}

Player::Clock::time_point Player::next_due() const {
  return playing_ && next_ < count() ? due_ : Clock::time_point::max();
}

void Player::Show(size_t index) {
  next_ = index + 1;
  const absl::StatusOr<Snapshot> snapshot = history_->Read(index);
  if (!snapshot.ok()) return history_->AddNotice(std::string(snapshot.status().message()));
  shown_ = std::make_shared<ShownEvent>(ShownEvent{++serial_, index, SnapshotJson(*snapshot)});
}

}  // namespace startrail::viewer
