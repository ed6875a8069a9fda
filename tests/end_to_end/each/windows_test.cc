#include <unistd.h>

#include <filesystem>
#include <string>

#include "tests/end_to_end/each/rows.h"

namespace startrail {
namespace {

// A traced server, and clients in a JVM of their own.
class LoadedServer {
 public:
  explicit LoadedServer(const std::string& options, const std::string& requests = "1000000000")
      : server_(JavaCommand("RequestServer", {AgentFlag(options + ",out=" + trace_)})) {
    EXPECT_TRUE(server_.WaitForOutput(" is the port"));
    clients_.emplace(JavaCommand("RequestServer " + std::to_string(std::stoi(server_.Output())) +
                                 " " + requests));
  }

  std::string pid() const { return std::to_string(server_.pid()); }
  std::string Ask(const std::string& action) const {
    return OutputOf(StartrailCommand({"ctl", pid(), action}));
  }
  void AwaitClients() const {
    EXPECT_TRUE(clients_->WaitUntil([&] { return Occurrences(clients_->Output(), "sent") == 3; }));
  }
  // Gives the trace.
  std::string Stop() {
    for (Process* process : {&*clients_, &server_}) {
      const Outcome outcome = process->Wait();
      EXPECT_EQ(outcome.exit_code, 0);
      EXPECT_EQ(outcome.err, "");
    }
    OutputOf(StartrailCommand({"check", trace_}));
    return trace_;
  }

 private:
  const std::string trace_ = NewScratchPath(".trail");
  Process server_;
  std::optional<Process> clients_;
};

// Gives how many there are.
uint64_t ExpectRightRequests(const std::string& trace) {
  const EachRow row = EachRows({trace, "--method", "RequestServer.handle"})["handle"];
  // 11 in handle, 4 in its lambda, 2 in that one's class, and 15 to box and unbox a zero.
  constexpr uint64_t kBesides = 32;
  const uint64_t sums = CostOfSum(10'000) + CostOfSum(20'000);
  EXPECT_THAT(row.least, AllOf(Ge(sums), Lt(sums + 2 * kBesides)));
  EXPECT_EQ(row.most, row.least);
  return row.runs;
}

TEST(ManualWindow, OpensAndClosesAHundredTimesUnderLoad) {
  LoadedServer server("during=manual");
  EXPECT_THAT(server.Ask("status"), HasSubstr("is closed, and was started 0 times"));
  for (int i = 0; i < 100; ++i) {
    ASSERT_THAT(server.Ask("start"), HasSubstr("is open"));
    usleep(i % 5 * 10'000);
    ASSERT_THAT(server.Ask("stop"), HasSubstr("is closed"));
  }
  EXPECT_THAT(server.Ask("stop"), HasSubstr("is closed, and was started 100 times"));
  EXPECT_GT(ExpectRightRequests(server.Stop()), 0);
}

TEST(ManualWindow, HoldsNothingFromWhileItWasClosedAndDumpsTheHeap) {
  LoadedServer server("during=manual", "20");
  server.AwaitClients();
  server.Ask("start");
  server.Ask("dump");
  server.Ask("stop");
  const std::string trace = server.Stop();
  EXPECT_EQ(Startrail({"report", "each", trace, "--method", "RequestServer.handle"}).exit_code, 1);
  EXPECT_THAT(OutputOf(StartrailCommand({"heap", trace, "--limit", "0"})),
              HasSubstr("sun.net.httpserver.ServerImpl"));
}

TEST(ManualWindow, IsItsOwnersAlone) {
  namespace fs = std::filesystem;
  LoadedServer server("during=manual", "0");
  const std::string socket = "/tmp/.startrail_pid" + server.pid();
  EXPECT_EQ(fs::status(socket).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  if (geteuid() == 0) {
    fs::permissions(socket, fs::perms::all);
    const std::string tool = ScratchFolder() + "/startrail";
    fs::copy_file(BuildPath("startrail"), tool);
    fs::permissions(ScratchFolder(), fs::perms::others_exec, fs::perm_options::add);
    const Outcome other = RunProcess({"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                                      "./startrail", "ctl", server.pid(), "start"});
    EXPECT_EQ(other.exit_code, 1);
    EXPECT_THAT(other.err, HasSubstr("user"));
  }
  EXPECT_THAT(server.Ask("status"), HasSubstr("started 0 times"));
  server.Stop();
  EXPECT_FALSE(fs::exists(socket));
}

TEST(EachWindow, HoldsEveryRequestOfAServer) {
  LoadedServer server("during=RequestServer.handle#each", "50");
  const Outcome refused = Startrail({"ctl", server.pid(), "start"});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr("manual"));
  server.AwaitClients();
  const std::string trace = server.Stop();
  EXPECT_EQ(ExpectRightRequests(trace), 150);
  EXPECT_THAT(OutputOf(StartrailCommand({"counts", trace, "--by", "method"})),
              Not(HasSubstr("sendResponseHeaders")));
}

TEST(ThrowWindow, CountsSubclassesAndNoRethrow) {
  for (const auto& [rule, steps] :
       {std::pair{"stop: throw java.io.IOException;", 4},
        {"stop: throw 2 of java.io.IOException;", 7},
        {"start: throw java.io.IOException; stop: throw 2 of java.io.IOException;", 3},
        {"start: throw java.lang.IllegalStateException;", 8}}) {
    const TracedRun run = TraceJava(
        "Failures",
        "include=Failures,spec=" +
            WriteScratchFile("throw.sj", std::string("use calls; window {") + rule + "}"));
    EXPECT_EQ(run.out, "2\n4\n7\n");
    run.Tool("check");
    EXPECT_EQ(run.CountsOf("Failures", "method")["Failures step (I)V"], steps) << rule;
  }
}

TEST(ThrowWindow, ThatCannotOpenIsRefused) {
  const std::string spec = "use calls; window { start: throw a.Fault; stop: throw a.Fault; }";
  EXPECT_THAT(Startrail({"spec", WriteScratchFile("never.sj", spec)}).err,
              HasSubstr("stops before it starts"));
}

TEST(ScopeOptions, NeedNoSpecFile) {
  Argv arguments = {"run",
                    "-o",
                    "some.trail",
                    "--include",
                    "CallCosts*",
                    "--exclude",
                    "CallCosts.allocate",
                    "--during",
                    "CallCosts.twoSums#3",
                    "--"};
  for (const std::string& word : JavaCommand("CallCosts")) arguments.push_back(word);
  OutputOf(StartrailCommand(arguments));
  EXPECT_THAT(Columns({"report", "methods", "some.trail"}, {"method", "bytecodes"}),
              ElementsAre("sum 378", "twoSums 6"));

  const TracedRun two = TraceJava("CallCosts", "include=CallCosts.check+CallCosts.lookUp");
  EXPECT_THAT(Columns({"report", "methods", two.trace}, {"method"}),
              ElementsAre("lookUp", "check"));
  for (const auto& [option, message] : {std::pair{"during=a.B.run#0", "a whole number from 1"},
                                        {"during=#2", "expected METHOD#N"},
                                        {"include=", "include"}}) {
    const TracedRun refused = TraceJava("Hello", option);
    EXPECT_NE(refused.exit_code, 0) << option;
    EXPECT_THAT(refused.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace startrail
