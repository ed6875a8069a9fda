// A connection to a running JVM, whose thread adds each snapshot to a history.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "proto/live_client.h"
#include "tools/heap_viewer/history.h"

namespace startrail::viewer {

class LiveLink {
 public:
  struct Status {
    LiveState state;
    bool obeyed = true;      // `state` follows the last command
    std::string ended = {};  // why, once it has
  };

  // `on_change` is called from the link's thread, until the destructor returns.
  LiveLink(std::unique_ptr<LiveClient> client, std::shared_ptr<History> history,
           std::function<void()> on_change);
  // The JVM runs on.
  ~LiveLink();

  Status status() const;
  const History* history() const { return history_.get(); }
  // For one command.
  LiveClient& Command();

 private:
  absl::Status ReceiveAll();

  const std::unique_ptr<LiveClient> client_;
  const std::shared_ptr<History> history_;
  const std::function<void()> on_change_;
  std::atomic<uint64_t> commands_ = 0;
  mutable std::mutex mutex_;
  Status status_;
  std::thread thread_;
};

}  // namespace startrail::viewer
