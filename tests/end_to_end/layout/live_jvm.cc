#include "tests/end_to_end/layout/live_jvm.h"

#include <stdexcept>
#include <thread>

namespace startrail {
namespace {

Argv ListeningCommand(const std::string& program, Argv flags, const std::string& listen,
                      const Argv& variables) {
  flags.push_back(AgentFlag("events=JVMInitDone,out=live-%p.trail,listen=" +
                            (listen.empty() ? "unix:" + SocketPath() : listen)));
  Argv argv = {"env", "-u", kTokenVariable};
  const Argv java = JavaCommand(program, flags);
  argv.insert(argv.end(), variables.begin(), variables.end());
  argv.insert(argv.end(), java.begin(), java.end());
  return argv;
}

template <typename T>
T OrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

}  // namespace

std::string SocketPath() { return ScratchFolder() + "/heap.sock"; }

LiveJvm::LiveJvm(const std::string& program, const Argv& flags, const std::string& listen,
                 const Argv& variables)
    : Process(ListeningCommand(program, flags, listen, variables)) {
  EXPECT_TRUE(WaitForOutput("ready"));
}

std::string LiveJvm::Messages() const {
  return ReadFile("/proc/" + std::to_string(pid()) + "/fd/2");
}

size_t LiveJvm::Rounds() const { return ReadFile(ScratchFolder() + "/rounds").size(); }

bool LiveJvm::GoesOn(size_t rounds) const {
  return WaitUntil([this, goal = Rounds() + rounds] { return Rounds() >= goal; });
}

bool LiveJvm::StandsStill() const {
  const size_t before = Rounds();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  return Rounds() == before;
}

void LiveJvm::ExpectCleanExit() {
  const Outcome java = Wait();
  EXPECT_EQ(java.exit_code, 0) << java.err;
  EXPECT_EQ(java.out, "ready\n");
}

Viewer::Viewer(const LiveHello& hello, const std::string& address)
    : client_(OrThrow(LiveClient::Connect(address, hello))) {}

LiveUpdate Viewer::NextUpdate() {
  LiveUpdate update = OrThrow(client_->Receive(std::chrono::minutes(1)));
  state = update.state;
  return update;
}

HeapLayout Viewer::NextLayout() {
  while (true) {
    const LiveUpdate update = NextUpdate();
    if (!update.snapshot.empty()) return CheckedLayout(update.snapshot);
  }
}

HeapLayout Viewer::UntilPaused() {
  while (true) {
    HeapLayout layout = NextLayout();
    if (state.run == RunState::kPaused) return layout;
  }
}

absl::Status Viewer::End() {
  while (true) {
    const absl::StatusOr<LiveUpdate> update = client_->Receive(std::chrono::minutes(1));
    if (!update.ok()) return update.status();
  }
}

std::string Refusal(const std::string& address, const std::string& token) {
  return std::string(LiveClient::Connect(address, {token}).status().message());
}

}  // namespace startrail
