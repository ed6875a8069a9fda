#include "base/sockets.h"

#include <poll.h>

#include "absl/strings/match.h"
#include "base/files.h"
#include "base/temporary_file.h"
#include "gtest/gtest.h"

namespace startrail {
namespace {

TEST(LocalAddress, IsTakenAsPeopleWriteIt) {
  for (const auto& [text, address] : std::initializer_list<std::pair<const char*, const char*>>{
           {"9000", "tcp:127.0.0.1:9000"},
           {":9000", "tcp:127.0.0.1:9000"},
           {" TCP:9000\r\n", "tcp:127.0.0.1:9000"},
           {"LocalHost:0", "tcp:127.0.0.1:0"},
           {"tcp://127.0.0.2:80", "tcp:127.0.0.2:80"},
           {"tcp:[::1]:80", "tcp:[::1]:80"},
           {"unix:9000", "unix:9000"},
           {"UNIX:///tmp/a b", "unix:/tmp/a b"},
           {"./a:1", "unix:./a:1"}}) {
    EXPECT_EQ(ParseLocalAddress(text).value_or("refused"), address) << text;
  }
}

TEST(LocalAddress, IsNeverOneThatOtherMachinesReach) {
  for (const char* text : {"0.0.0.0:1", "tcp:[::]:1", "*:1", "tcp:192.0.2.1:1", "a.invalid:1",
                           "127.0.0.1.invalid:1", "tcp:[::ffff:192.0.2.1]:1"}) {
    EXPECT_TRUE(absl::StartsWith(ParseLocalAddress(text).status().message(), "the host")) << text;
  }
  for (const char* text : {"", "yes", "unix:", "tcp:", "65536", "-1", "http://localhost:1"}) {
    EXPECT_TRUE(absl::StartsWith(ParseLocalAddress(text).status().message(), "expected")) << text;
  }
}

TEST(Sockets, ConnectOnLoopbackToThePortThatZeroBecame) {
  const Listener listener = *ListenOn("tcp:0");
  EXPECT_TRUE(listener.address.starts_with("tcp:127.0.0.1:"));
  EXPECT_TRUE(Connect(listener.address, {}).ok());
  EXPECT_TRUE(Await(listener.socket, POLLIN, std::nullopt));
  EXPECT_TRUE(absl::IsAlreadyExists(ListenOn(listener.address).status()));
}

TEST(Sockets, ConnectByPathAndKnowTheirPeer) {
  PrivateFolder folder;
  ASSERT_TRUE(folder.Create("/tmp").ok());
  const std::string path = folder.path() + "/socket";
  for (const int type : {SOCK_STREAM, SOCK_SEQPACKET}) {
    EXPECT_FALSE(ConnectToPath(path, type).ok());
    // The second time, it takes the place of the socket that the first left.
    const Listener listener = *ListenOn("unix:" + path, type);
    EXPECT_EQ(SocketPathOf(listener.address), path);
    EXPECT_FALSE(Await(listener.socket, POLLIN, std::chrono::steady_clock::now()));
    EXPECT_EQ(PeerOf(*ConnectToPath(path, type)).value_or(ucred()).pid, getpid());
  }
  EXPECT_TRUE(
      absl::IsInvalidArgument(ConnectToPath(path + std::string(100, 'x'), SOCK_STREAM).status()));
}

TEST(Tokens, DifferAndMatchOnlyThemselves) {
  const std::string token = *NewToken();
  EXPECT_EQ(token.size(), 32);
  EXPECT_TRUE(IsToken(token, token));
  EXPECT_FALSE(IsToken(*NewToken(), token));
  EXPECT_FALSE(IsToken(token.substr(0, 31), token));
}

}  // namespace
}  // namespace startrail
