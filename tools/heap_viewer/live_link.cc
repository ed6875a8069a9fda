#include "tools/heap_viewer/live_link.h"

#include <utility>

namespace startrail::viewer {

LiveLink::LiveLink(std::unique_ptr<LiveClient> client, std::shared_ptr<History> history,
                   std::function<void()> on_change)
    : client_(std::move(client)), history_(std::move(history)), on_change_(std::move(on_change)) {
  thread_ = std::thread([this] {
    const absl::Status end = ReceiveAll();
    client_->Disconnect();
    std::unique_lock lock(mutex_);
    status_.ended = end.message().empty() ? "the connection ended" : std::string(end.message());
    lock.unlock();
    on_change_();
  });
}

LiveLink::~LiveLink() {
  client_->Disconnect();
  thread_.join();
}

absl::Status LiveLink::ReceiveAll() {
  while (true) {
    const absl::StatusOr<LiveUpdate> update = client_->Receive();
    if (!update.ok()) return update.status();
    if (!update->snapshot.empty()) {
      absl::Status added = history_->Add(update->snapshot, &update->state.counts);
      if (!added.ok()) return added;
    }
    std::unique_lock lock(mutex_);
    status_.state = update->state;
    lock.unlock();
    on_change_();
  }
}

LiveLink::Status LiveLink::status() const {
  const std::lock_guard lock(mutex_);
  Status status = status_;
  status.obeyed = status.state.commands >= commands_;
  return status;
}

LiveClient& LiveLink::Command() {
  ++commands_;
  return *client_;
}

}  // namespace startrail::viewer
