// A JVM with listen=, and a viewer of it.
#pragma once

#include <memory>
#include <string>

#include "proto/live_client.h"
#include "tests/end_to_end/layout/layouts.h"

namespace startrail {

// Each round of HeapRounds with this argument has minor collections and then one major.
inline constexpr const char* kBusyRounds = "HeapRounds 6000";
inline const Argv kSmallSerialHeap = {"-XX:+UseSerialGC", "-Xmx32m", "-Xmn3m"};

std::string SocketPath();

class LiveJvm : public Process {
 public:
  // `listen` and `variables`, which are NAME=VALUE, default to a socket at SocketPath and to none.
  explicit LiveJvm(const std::string& program = kBusyRounds, const Argv& flags = kSmallSerialHeap,
                   const std::string& listen = "", const Argv& variables = {});

  // What it has written to stderr so far.
  std::string Messages() const;
  size_t Rounds() const;
  bool GoesOn(size_t rounds = 2) const;
  bool StandsStill() const;
  // Ends the program, which must not have noticed a thing.
  void ExpectCleanExit();
};

class Viewer {
 public:
  // Throws if it cannot connect.
  explicit Viewer(const LiveHello& hello = {}, const std::string& address = SocketPath());

  LiveClient* operator->() const { return client_.get(); }
  // These throw if the connection ends or is silent for a minute.
  LiveUpdate NextUpdate();
  HeapLayout NextLayout();
  // Reads up to the first update that shows the JVM paused, and gives the last layout.
  HeapLayout UntilPaused();
  // Reads all that is left, and gives the reason for the end.
  absl::Status End();

  LiveState state;  // of the last update

 private:
  std::unique_ptr<LiveClient> client_;
};

// Why a connection was refused; empty if it was not.
std::string Refusal(const std::string& address, const std::string& token = "");

}  // namespace startrail
