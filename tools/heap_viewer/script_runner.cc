#include "tools/heap_viewer/script_runner.h"

#include <nlohmann/json.hpp>

#include "tools/heap_viewer/snapshot_json.h"

namespace startrail::viewer {
namespace {

using nlohmann::json;

// Python keeps the limit itself. This is for when it cannot, as when it has been stopped.
constexpr uint64_t kSpareSeconds = 5;

template <typename Work>
auto Unlocked(HeapViewState::Lock& lock, Work work) {
  lock.unlock();
  auto result = work();
  lock.lock();
  return result;
}

void ApplyChanges(const json& message, HeapViewState& view_state) {
  for (const json& space : message.at("removed")) view_state.RemoveSpace(space);
  for (const json& space : message.at("spaces")) {
    view_state.scripted[space.at("id")] = {space.dump(), space.contains("owner")};
    ++view_state.scripted_version;
  }
  for (const json& each : message.at("markers")) {
    TileMarks& marks = view_state.marks[each.at("space")];
    each.at("tiles").get_to(marks.tiles);
    each.at("colours").get_to(marks.colours);
  }
  for (const json& each : message.at("cursors")) view_state.marks[each.at(0)].cursor = each.at(1);
  if (message.at("filters").is_null()) return;
  const absl::Status status = view_state.player.SetFilters(ReadFilters(message.at("filters")));
  if (!status.ok()) throw std::out_of_range(std::string(status.message()));
}

// Gives the event that the player will move to, if any. As in GCspy, it moves only while paused.
std::optional<size_t> Navigate(const json& request, Player& player) {
  const std::string action = request.at("ask");
  if (action == "pause") player.Pause();
  if (action == "play") player.Play();
  if (player.playing()) return std::nullopt;
  if (action == "step") return player.Step(request.at("by") > 0);
  return action == "seek" ? player.Seek(request.at("to"), true) : std::nullopt;
}

}  // namespace

ScriptRunner::Outcome ScriptRunner::Run(const Call& call, HeapViewState::Lock& lock) {
  if (process_ == nullptr) {
    auto started = Unlocked(lock, [&] { return ScriptProcess::Start(python_, output_); });
    if (!started.ok()) return {std::string(started.status().message()) + "\n"};
    process_ = *std::move(started);
    sent_serial_ = 0;
  }
  absl::StatusOr<Outcome> outcome;
  try {
    outcome = Converse(call, lock);
  } catch (const std::exception& error) {
    if (!lock.owns_lock()) lock.lock();
    outcome = absl::DataLossError(std::string("Python's reply makes no sense: ") + error.what());
  }
  return outcome.ok() ? *outcome : Lose(outcome.status(), lock);
}

absl::StatusOr<ScriptRunner::Outcome> ScriptRunner::Converse(const Call& call,
                                                             HeapViewState::Lock& lock) {
  const ScriptProcess::Deadline deadline =
      call.limit_seconds == 0
          ? ScriptProcess::Deadline::max()
          : Player::Clock::now() + std::chrono::seconds(call.limit_seconds + kSpareSeconds);
  JsonObject view = view_state_.View();
  const std::shared_ptr<const ShownEvent> shown = view_state_.player.shown();
  if (shown != nullptr && std::exchange(sent_serial_, shown->serial) != shown->serial) {
    view.Add("frame", RawJson{shown->json});
  }
  JsonObject request;
  request.Add("do", call.action).Add("name", call.name).Add("limit", call.limit_seconds);
  request.Add("path", call.path).Add("source", call.source).Add("view", view);
  while (true) {
    const absl::StatusOr<json> reply = Unlocked(lock, [&]() -> absl::StatusOr<json> {
      const absl::StatusOr<std::string> line = process_->Exchange(request.Text(), deadline);
      if (!line.ok()) return line.status();
      return absl::StatusOr<json>(absl::in_place, json::parse(*line));
    });
    if (!reply.ok()) return reply.status();
    ApplyChanges(*reply, view_state_);
    if (!reply->contains("ask")) return Outcome{reply->at("fault"), reply->at("hung")};

    const std::optional<size_t> target = Navigate(*reply, view_state_.player);
    view = view_state_.View();
    if (target) {
      const absl::StatusOr<Snapshot> snapshot = view_state_.player.history()->Read(*target);
      if (!snapshot.ok()) return snapshot.status();
      view.Add("frame", RawJson{SnapshotJson(*snapshot)});
      sent_serial_ = 0;
    }
    request = JsonObject().Add("view", view);
  }
}

ScriptRunner::Outcome ScriptRunner::Check(HeapViewState::Lock& lock) {
  if (process_ == nullptr) return {};
  const absl::Status status = Unlocked(lock, [&] { return process_->Check(); });
  return status.ok() ? Outcome() : Lose(status, lock);
}

void ScriptRunner::Stop(HeapViewState::Lock& lock) {
  lock.unlock();
  process_.reset();
  lock.lock();
  view_state_.RemoveVirtualSpaces();
}

ScriptRunner::Outcome ScriptRunner::Lose(const absl::Status& why, HeapViewState::Lock& lock) {
  Stop(lock);
  return {std::string(why.message()) + "\n", absl::IsDeadlineExceeded(why), true};
}

}  // namespace startrail::viewer
