// Who may connect to listen=, and what happens where the agent cannot listen.
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "base/sockets.h"
#include "tests/end_to_end/layout/live_jvm.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

std::string Announced(const LiveJvm& java, const std::string& pattern) {
  return Matches(java.Messages(), pattern).at(0).at(1);
}

std::string AddressOf(const LiveJvm& java) { return Announced(java, R"(listening on (\S+))"); }

TEST(LiveAccess, TcpNeedsTheTokenThatTheJvmPrints) {
  LiveJvm java(kBusyRounds, kSmallSerialHeap, "tcp:0");
  const std::string address = AddressOf(java);
  EXPECT_TRUE(address.starts_with("tcp:127.0.0.1:")) << address;
  const std::string token = Announced(java, "with the token ([0-9a-f]{32})\n");
  Viewer viewer({.token = token + "\n", .pause = true}, address);
  viewer.UntilPaused();
  unsetenv(kTokenVariable);
  EXPECT_TRUE(Has(Refusal(address), "a token is needed"));
  for (const std::string& wrong : {token.substr(1), token + "0", "x" + token.substr(1)}) {
    EXPECT_TRUE(Has(Refusal(address, wrong), "the token is wrong")) << wrong;
  }
  // None of them has unseated the viewer.
  EXPECT_TRUE(java.StandsStill());
  viewer->Disconnect();
  java.ExpectCleanExit();
}

TEST(LiveAccess, ATokenFromTheEnvironmentIsNotPrinted) {
  const std::string token = "one of the user's own";
  LiveJvm java("HeapRounds", kSmallSerialHeap, "localhost:0", {"STARTRAIL_TOKEN=" + token});
  EXPECT_FALSE(Has(java.Messages(), "token"));
  setenv(kTokenVariable, token.c_str(), 1);
  EXPECT_EQ(Refusal(AddressOf(java)), "");
  unsetenv(kTokenVariable);
}

TEST(LiveAccess, TheSocketIsItsOwnersThoughItsModeIsChanged) {
  LiveJvm java("HeapRounds");
  EXPECT_EQ(java.Messages(), "");
  EXPECT_EQ(fs::status(SocketPath()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  if (geteuid() != 0) GTEST_SKIP() << "only root can become another user";
  fs::permissions(SocketPath(), fs::perms::all);
  fs::permissions(ScratchFolder(), fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = chdir(ScratchFolder().c_str()) == 0 && setuid(65534) == 0 &&
                         Has(Refusal("unix:heap.sock"), "only the user who owns the JVM");
    _exit(refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

// Gives all that the agent says before it hangs up.
std::string AnswerTo(const std::string& bytes) {
  const absl::StatusOr<FileDescriptor> socket = Connect("unix:" + SocketPath(), {});
  EXPECT_EQ(send(socket.value().get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
  std::string answer;
  std::array<char, 4096> buffer{};
  for (pollfd wait{socket->get(), POLLIN, 0}; poll(&wait, 1, 60'000) > 0;) {
    const ssize_t size = read(socket->get(), buffer.data(), buffer.size());
    if (size <= 0) return answer;
    answer.append(buffer.data(), size);
  }
  return "no end";
}

TEST(LiveAccess, NonsenseAndSilenceDisturbNobody) {
  LiveJvm java;
  std::vector<FileDescriptor> silent;
  silent.reserve(20);
  for (int i = 0; i < 20; ++i) silent.push_back(Connect("unix:" + SocketPath(), {}).value());
  EXPECT_TRUE(Has(AnswerTo("GET / HTTP/1.1\r\n\r\n"), "this is Startrail's agent"));
  std::string bytes;
  AppendLiveMessage(bytes, LiveMessageKind::kHello, "Startrail live 2\n");
  EXPECT_TRUE(Has(AnswerTo(bytes), "not the same version"));

  bytes.clear();
  AppendLiveMessage(bytes, LiveMessageKind::kHello, EncodeHello({.token = "", .pause = true}));
  LayoutFilters filters;
  filters[0].period = 0;
  AppendLiveMessage(bytes, LiveMessageKind::kFilters, EncodeFilters(filters));
  EXPECT_TRUE(Has(AnswerTo(bytes), "the period of 'GC start (minor)' must be at least 1"));
  EXPECT_TRUE(java.GoesOn());
  java.ExpectCleanExit();
}

TEST(LiveAccess, ASocketThatWasLeftBehindIsReplacedAndOneInUseIsNot) {
  LiveJvm killed("HeapRounds");
  killed.Signal(SIGKILL);
  killed.Wait();
  EXPECT_TRUE(Has(Refusal(SocketPath()), "Connection refused"));
  const LiveJvm first("HeapRounds");
  LiveJvm second("HeapRounds");
  EXPECT_TRUE(Has(second.Messages(), "another process is using unix:" + SocketPath()));
  EXPECT_EQ(Viewer({}, AddressOf(second))->info().process_id, second.pid());
  second.ExpectCleanExit();
  EXPECT_EQ(Viewer()->info().process_id, first.pid());
}

TEST(LiveAccess, AnAddressThatCannotBeUsedStopsTheJvmBeforeMain) {
  const std::string notes = WriteScratchFile("notes.txt", "kept");
  for (const auto& [address, message] : std::initializer_list<std::pair<std::string, const char*>>{
           {"tcp:0.0.0.0:0", "the host must be localhost"},
           {"unix:notes.txt", "something other than a socket"},
           {"unix:no/such/folder", "No such file"},
           {"unix:" + std::string(200, 'x'), "from 1 to 107 bytes"},
           {"tcp:0", "STARTRAIL_TOKEN needs from 16"}}) {
    Argv argv = JavaCommand("Hello", {AgentFlag("spec=gc,listen=" + address)});
    argv.insert(argv.begin(), {"env", "STARTRAIL_TOKEN=short"});
    const Outcome java = RunProcess(argv);
    EXPECT_EQ(java.exit_code, 1);
    EXPECT_EQ(java.out, "");
    EXPECT_TRUE(Has(java.err, message)) << java.err;
  }
  EXPECT_EQ(ReadFile(notes), "kept");
}

TEST(LiveAccess, WorksBesideProbesAndUnderJniChecks) {
  Process java(JavaCommand(kBusyRounds, {AgentFlag("spec=calls,out=t.trail,listen=./%p.sock"),
                                         "-Xcheck:jni", "-Xmx32m"}));
  ASSERT_TRUE(java.WaitForOutput("ready"));
  Viewer viewer({.token = "", .pause = true},
                ScratchFolder() + "/" + std::to_string(java.pid()) + ".sock");
  viewer.UntilPaused();
  usleep(200'000);  // the JVM checks its signal handlers every 50 ms
  viewer->Resume();
  EXPECT_EQ(java.Wait().out, "ready\n");
  EXPECT_TRUE(LayoutsOf(ScratchFolder() + "/t.trail").empty());
}

}  // namespace
}  // namespace startrail
