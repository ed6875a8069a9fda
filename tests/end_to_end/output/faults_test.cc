#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <optional>

#include "base/file_descriptor.h"
#include "tests/end_to_end/output/rounds.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

constexpr int kDamaged = 3;

// Once a quiet program has written all its calls.
bool WaitForAllCalls(const Process& program) {
  return program.WaitForOutput("done") && program.WaitUntil([] {
    Counts calls = ParseCounts(RunProcess(CountCalls("run.trail")).out, "Rounds");
    return calls[kOnMain] == 150'000 && calls[kOnWorker] == 450'000;
  });
}

TEST(Faults, KilledOrCrashedJvmLeavesAReadableStart) {
  for (const auto& [signal, options] : {std::pair{SIGKILL, "compress=zstd"},
                                        {SIGKILL, "compress=gzip"},
                                        {SIGKILL, "compress=none,split=2m"},
                                        {SIGSEGV, "compress=zstd"}}) {
    SCOPED_TRACE(options);
    Process program(JavaCommand(
        "Rounds 10000 wait",
        {AgentFlag(std::string("out=run.trail,") + options), "-XX:-CreateCoredumpOnCrash"}));
    ASSERT_TRUE(WaitForAllCalls(program));
    program.Signal(signal);
    EXPECT_FALSE(program.WaitUntil([] { return false; }));
    EXPECT_NE(program.Wait().exit_code, kRoundsExitCode);
    const Outcome counted = RunProcess(CountCalls("run.trail"));
    ExpectAllCalls(counted, kDamaged);
    EXPECT_TRUE(Mentions(counted.err, "cut short at byte offset")) << counted.err;
  }
}

TEST(Faults, SigtermLeavesAWholeTrace) {
  Process program(Rounds("out=run.trail", "10000 wait"));
  ASSERT_TRUE(program.WaitForOutput("done"));
  program.Signal(SIGTERM);
  EXPECT_FALSE(program.WaitUntil([] { return false; }));
  EXPECT_EQ(program.Wait().exit_code, 128 + SIGTERM);
  ExpectAllCalls(RunProcess(CountCalls("run.trail")));
}

TEST(Faults, ExitAndHaltLeaveAWholeTraceWhileDaemonsSpin) {
  STARTRAIL_NEEDS_JDK(17);
  for (const auto& [mode, exit_code] : {std::pair{"exit", 3}, {"halt", 4}}) {
    const TracedRun run = TraceJava(std::string("ExitWhileSpinning ") + mode);
    EXPECT_EQ(run.exit_code, exit_code);
    EXPECT_EQ(run.CountsOf("ExitWhileSpinning", "method")["ExitWhileSpinning marker ()V"], 1004);
    run.Tool("check");
  }
}

void ExpectOnlyTracingStops(const Outcome& run, const std::string& cause) {
  ExpectUndisturbed(run, /*messages=*/1);
  EXPECT_TRUE(Mentions(run.err, cause)) << run.err;
}

TEST(Faults, FullDiskStopsOnlyTheTracing) {
  ExpectOnlyTracingStops(RunProcess(Rounds("out=/dev/full")), "No space left on device");
  ExpectOnlyTracingStops(
      RunProcess(InShell("ulimit -f 3000;", Rounds("out=run.trail,compress=none"))),
      "File too large");
  EXPECT_EQ(RunProcess(CountCalls("run.trail")).exit_code, kDamaged);
}

TEST(Faults, ReaderThatLeavesStopsOnlyTheTracing) {
  for (const std::string setup : {"exec 9> >(:); wait $!;", "exec 9> >(head -c 99999 >head);"}) {
    ExpectOnlyTracingStops(RunProcess(InShell(setup, Rounds("out=fd:9,compress=none"))),
                           "Broken pipe");
  }
}

TEST(Faults, ResetConnectionStopsOnlyTheTracing) {
  const FileDescriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(bind(listener.get(), generic, size), 0);
  ASSERT_EQ(listen(listener.get(), 1), 0);
  ASSERT_EQ(getsockname(listener.get(), generic, &size), 0);
  Process program(
      Rounds("out=tcp:127.0.0.1:" + std::to_string(ntohs(address.sin_port)), "10000 wait"));
  ASSERT_TRUE(program.WaitUntil([&] {
    const FileDescriptor connection(accept(listener.get(), nullptr, nullptr));
    // A reset before the first byte could make the agent's connect fail instead.
    char first = 0;
    const linger reset{1, 0};
    return read(connection.get(), &first, 1) == 1 &&
           setsockopt(connection.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset) == 0;
  }));
  ExpectOnlyTracingStops(program.Wait(), "cannot write the trace to tcp:");
}

TEST(Faults, StoppedReaderDoesNotHoldUpTheExitInDroppingMode) {
  const Outcome run =
      RunProcess(InShell("mkfifo fifo; exec 9<>fifo;", Rounds("out=fd:9,compress=none,drop=yes")));
  ExpectOnlyTracingStops(run, "its reader took nothing");
}

TEST(Faults, OtherFileAtThePathStopsTheJvmBeforeMain) {
  const std::string source = WriteScratchFile("Main.java", "class Main {}");
  const Outcome run = RunProcess(Rounds("out=Main.java"));
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_FALSE(Mentions(run.out, "done"));
  EXPECT_TRUE(Mentions(run.err, "will not replace Main.java")) << run.err;
  EXPECT_EQ(ReadFile(source), "class Main {}");
}

TEST(Faults, TraceBeingWrittenThroughADescriptorIsNotReplaced) {
  Process first(InShell("", Rounds("out=fd:9", "10000 wait"), "9>run.trail"));
  ASSERT_TRUE(first.WaitForOutput("done"));
  const Outcome second = RunProcess(Rounds("out=run.trail", "1"));
  ExpectUndisturbed(second, /*messages=*/1);
  EXPECT_TRUE(Mentions(second.err, "so this trace goes to run-")) << second.err;
  ExpectUndisturbed(first.Wait());
  ExpectAllCalls(RunProcess(CountCalls("run.trail")));
}

TEST(Faults, DamageIsPlacedAndReadingGoesOn) {
  ExpectUndisturbed(RunProcess(Rounds("out=run.trail,compress=none")));
  std::string bytes = ReadFile(ScratchFolder() + "/run.trail");
  bytes[bytes.size() * 3 / 4] ^= 1;
  WriteScratchFile("run.trail", bytes);
  const Outcome counted = RunProcess(CountCalls("run.trail"));
  EXPECT_EQ(counted.exit_code, kDamaged);
  EXPECT_TRUE(Mentions(counted.err, "damaged at byte offset")) << counted.err;
  EXPECT_EQ(ParseCounts(counted.out, "java.lang.System")["java.lang.System exit (I)V"], 1);
}

// The parent calls work twice. Its children call it once each, and one of the three is killed.
class ChildJvms : public testing::TestWithParam<const char*> {};

TEST_P(ChildJvms, GetTracesOfTheirOwn) {
  STARTRAIL_NEEDS_JDK(17);
  const std::string out = GetParam();
  const std::string source = out == "fd:9" ? "fifo" : out.substr(0, out.find(','));
  const bool streams = !source.starts_with("run");
  WriteScratchFile("spec.sj", "event MethodEntry {} scope { include class ChildProcesses; }");
  RunProcess({"mkfifo", "fifo"});
  std::optional<Process> reader;
  if (streams) reader.emplace(CountCalls(source));
  const Outcome run =
      RunProcess(InShell("export JAVA_TOOL_OPTIONS=" + AgentFlag("spec=spec.sj,out=" + out) + ";",
                         JavaCommand("ChildProcesses"), out == "fd:9" ? "9>fifo" : ""));
  EXPECT_EQ(run.out, ReadFile(SourcePath("tests/end_to_end/programs/expected/ChildProcesses.txt")));
  const auto calls = [](const Outcome& counted) {
    return ParseCounts(counted.out, "ChildProcesses")["ChildProcesses work (I)J"];
  };
  const Outcome parent = streams ? reader->Wait() : RunProcess(CountCalls(source));
  EXPECT_EQ(parent.exit_code, 0) << parent.err;
  EXPECT_EQ(calls(parent), 2);

  std::map<int, int> children_by_exit_code;
  for (const auto& entry : fs::directory_iterator(ScratchFolder())) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(out == "fifo" ? "fifo-" : streams ? "startrail-" : "run-")) continue;
    if (Mentions(name, ".0") && !Mentions(name, ".0001.")) continue;
    const Outcome child = RunProcess(CountCalls(name));
    ++children_by_exit_code[child.exit_code];
    EXPECT_TRUE(child.exit_code != 0 || calls(child) == 1) << name;
  }
  EXPECT_EQ(children_by_exit_code, (std::map<int, int>{{0, 2}, {kDamaged, 1}}));
}

INSTANTIATE_TEST_SUITE_P(Faults, ChildJvms,
                         testing::Values("run.trail", "run.trail,split=64k", "fifo", "fd:9",
                                         "unix:socket"));

}  // namespace
}  // namespace startrail
