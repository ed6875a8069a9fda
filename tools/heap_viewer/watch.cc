#include "tools/heap_viewer/watch.h"

#include <algorithm>
#include <array>
#include <utility>

#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

constexpr std::chrono::milliseconds kFilePollInterval{200};
// Short, because a page that has gone keeps one of the server's threads for this long.
constexpr std::chrono::seconds kLongestWait{2};

}  // namespace

Watch::Watch(const ScriptSettings& settings)
    : scripts_(view_state_, settings, [this](Voice voice, std::string_view text) {
        const HeapViewState::Lock lock(view_state_.mutex);
        console_.Write(voice, text);
        view_state_.Announce();
      }) {
  thread_ = std::thread([this] { Run(); });
}

Watch::~Watch() {
  Disconnect();
  HeapViewState::Lock lock(view_state_.mutex);
  stopping_ = true;
  view_state_.Announce();
  lock.unlock();
  thread_.join();
}

void Watch::Run() {
  HeapViewState::Lock lock(view_state_.mutex);
  for (Player::Clock::time_point next_poll; !stopping_;) {
    bool changed = false;
    if (Player::Clock::now() >= next_poll) {
      next_poll = Player::Clock::now() + kFilePollInterval;
      changed = scripts_.Poll(lock);
    }
    changed |= view_state_.Advance();
    changed |= scripts_.Work(lock);
    if (!changed) {
      view_state_.changed.wait_until(lock, std::min(next_poll, view_state_.player.next_due()));
      continue;
    }
    console_.Flush();
    view_state_.Announce();
    // Or the page would hear nothing until the player had caught up.
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(1));
    lock.lock();
  }
  scripts_.Finish(lock);
}

void Watch::AddFile(const HeapSource& source) {
  if (!source.wants_layouts && source.dumps->empty()) return;
  const HeapViewState::Lock lock(view_state_.mutex);
  sources_.push_back(source);
  if (sources_.size() == 1) Select(0);
  view_state_.Announce();
}

void Watch::Select(size_t source) {
  const HeapSource& chosen = sources_.at(source);
  const bool live = link_ != nullptr && link_->history() == chosen.history.get();
  Open(chosen, live ? std::max<size_t>(chosen.history->size(), 1) - 1 : 0, live);
}

void Watch::Open(const HeapSource& source, size_t first, bool playing) {
  Player& player = view_state_.player;
  if (source.history.get() != player.history()) view_state_.marks.clear();
  player.Open(source.history, first, /*filtered=*/source.dumps == nullptr, playing);
  if (link_ != nullptr && link_->history() == player.history()) player.SetLink(link_.get());
}

absl::Status Watch::Connect(const std::string& address, const std::string& token, bool paused,
                            std::chrono::milliseconds patience) {
  const std::lock_guard connecting(connecting_);
  HeapViewState::Lock lock(view_state_.mutex);
  const LiveHello hello{token, view_state_.player.filters(),
                        paused && view_state_.player.holds_jvm()};
  lock.unlock();
  absl::StatusOr<std::unique_ptr<LiveClient>> client =
      LiveClient::Connect(address, hello, patience);
  if (!client.ok()) return client.status();
  DropLink();

  lock.lock();
  const LiveInfo& jvm = (*client)->info();
  auto source = std::ranges::find_if(sources_, [&](const HeapSource& each) {
    return each.dumps == nullptr && each.history->jvm().process_id == jvm.process_id &&
           each.history->jvm().start_unix_nanos == jvm.start_unix_nanos;
  });
  if (source == sources_.end()) {
    const std::string name = absl::StrCat("Process ", jvm.process_id, " at ", address);
    source = sources_.insert(source, {std::make_shared<History>(name, jvm)});
  }
  const size_t first = source->history->size();
  address_ = address;
  link_ = std::make_unique<LiveLink>(*std::move(client), source->history, [this] {
    const HeapViewState::Lock announcing(view_state_.mutex);
    view_state_.Announce();
  });
  Open(*source, first, !paused);
  view_state_.Announce();
  return absl::OkStatus();
}

void Watch::Disconnect() {
  const std::lock_guard connecting(connecting_);
  DropLink();
}

void Watch::DropLink() {
  // Goes after the lock, for which its thread may be waiting.
  std::unique_ptr<LiveLink> link;
  const HeapViewState::Lock lock(view_state_.mutex);
  view_state_.player.SetLink(nullptr);
  link = std::move(link_);
  view_state_.Announce();
}

JsonObject Watch::LinkJson() const {
  constexpr std::array kRunStates = {"running", "pausing", "paused"};
  const LiveLink::Status status = link_ != nullptr ? link_->status() : LiveLink::Status();
  const bool connected = link_ != nullptr && status.ended.empty();
  return JsonObject()
      .Add("address", address_)
      .Add("state", connected ? kRunStates[static_cast<size_t>(status.state.run)] : "none")
      .Add("shown", link_ != nullptr && link_->history() == view_state_.player.history())
      .Add("ended", EscapeText(status.ended))
      .Add("dropped", status.state.dropped);
}

JsonObject Watch::AwaitState(const Known& known) {
  HeapViewState::Lock lock(view_state_.mutex);
  view_state_.changed.wait_for(lock, kLongestWait,
                               [&] { return view_state_.version != known.version; });
  const Player& player = view_state_.player;
  JsonObject state = view_state_.View();
  std::vector<std::string> names;
  for (const HeapSource& source : sources_) {
    const std::shared_ptr<History>& history = source.history;
    if (history.get() == player.history()) {
      std::vector<std::string> notices = history->notices();
      for (std::string& notice : notices) notice = EscapeText(notice);
      state.Add("source", names.size()).Add("notices", notices).Add("extents", history->extents());
      state.Add("hasDumps", source.dumps != nullptr && !source.dumps->empty());
      state.Add("isFile", source.dumps != nullptr).Add("whyNoLayout", source.why_no_layout);
    }
    names.push_back(DisplayName(history->name()));
  }
  const uint64_t frame = player.shown() != nullptr ? player.shown()->serial : 0;
  if (frame != known.frame) state.Add("frame", RawJson{frame != 0 ? player.shown()->json : "null"});
  if (view_state_.scripted_version != known.scripted) {
    std::vector<RawJson> spaces;
    for (const auto& [id, space] : view_state_.scripted) spaces.push_back({space.json});
    state.Add("scripted", spaces);
  }
  if (console_.end() != known.lines) state.Add("commands", console_.commands());
  JsonObject now;
  now.Add("version", view_state_.version)
      .Add("frame", frame)
      .Add("scripted", view_state_.scripted_version);
  return state.Add("known", now.Add("lines", console_.end()))
      .Add("sources", names)
      .Add("link", LinkJson())
      .Add("rate", player.rate())
      .Add("holdsJvm", player.holds_jvm())
      .Add("destination", player.destination())
      .Add("busy", player.moving() || player.awaits_jvm() || scripts_.busy())
      .Add("scripts", scripts_.List())
      .Add("firstLine", console_.first())
      .Add("lines", console_.LinesFrom(known.lines));
}

}  // namespace startrail::viewer
