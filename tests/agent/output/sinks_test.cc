#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>

#include "base/sockets.h"
#include "tests/agent/output/recorder_fixture.h"

namespace startrail {
namespace {

namespace fs = std::filesystem;

constexpr size_t kWords = 500'000;
constexpr fs::perms kOwnerOnly = fs::perms::owner_read | fs::perms::owner_write;

class SinksTest : public RecorderFixture {
 protected:
  // Returns once it listens, with the address in options_.
  std::future<TraceContents> Listen(const std::string& address) {
    std::promise<std::string> bound;
    std::future<std::string> bound_address = bound.get_future();
    auto reading = std::async(std::launch::async, [address, bound = std::move(bound)]() mutable {
      ReadOptions options;
      options.on_listening = [&](std::string_view text) { bound.set_value(std::string(text)); };
      return ReadContents(TraceReader::Open(address, options));
    });
    options_.destination = bound_address.get();
    return reading;
  }

  // Returns the end to read from.
  FileDescriptor UsePipe() {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    options_.destination = "fd:" + std::to_string(ends[1]);
    return FileDescriptor(ends[0]);
  }

  void ExpectOneFailureMessage(const std::string& cause) {
    testing::internal::CaptureStderr();
    RecordCount(10 * kWords);
    const std::string message = testing::internal::GetCapturedStderr();
    EXPECT_EQ(std::ranges::count(message, '\n'), 1) << message;
    EXPECT_TRUE(Contains(message, cause)) << message;
  }
};

TEST_F(SinksTest, FileInEveryCompression) {
  for (const Compression compression :
       {Compression::kNone, Compression::kGzip, Compression::kZstd}) {
    options_.compression = compression;
    RecordCount(kWords);
    const TraceContents trace = ReadContents(path_);
    ExpectCount(trace, kWords);
    EXPECT_EQ(trace.summary.compression, compression);
    EXPECT_EQ(fs::status(path_).permissions(), kOwnerOnly);
  }
}

TEST_F(SinksTest, PlaceholdersAreReplaced) {
  options_.destination = folder_ / "%p at %t 100%%p.trail";
  RecordCount(1);
  const std::string name = fs::directory_iterator(folder_ / "")->path().filename();
  const std::string start = std::to_string(getpid()) + " at ";
  ASSERT_TRUE(name.starts_with(start)) << name;
  std::tm time{};
  EXPECT_STREQ(strptime(&name[start.size()], "%Y-%m-%d_%H-%M-%S", &time), " 100%p.trail");
}

TEST_F(SinksTest, FifoIsMadeAndWaitsForItsReader) {
  options_.make_fifo = true;
  const std::jthread program([&] { RecordCount(kWords); });
  while (!fs::exists(path_)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  ExpectCount(ReadContents(path_), kWords);
  EXPECT_TRUE(fs::is_fifo(path_));
  EXPECT_EQ(fs::status(path_).permissions(), kOwnerOnly);
}

TEST_F(SinksTest, UnixSocketIsPrivateAndHasOneListener) {
  const std::string socket = folder_ / "socket";
  auto reading = Listen("unix:" + socket);
  EXPECT_EQ(fs::status(socket).permissions(), kOwnerOnly);
  EXPECT_TRUE(Contains(ReadContents("unix:" + socket).problems, "already in use"));
  RecordCount(kWords);
  ExpectCount(reading.get(), kWords);
  EXPECT_FALSE(fs::exists(socket));
}

TEST_F(SinksTest, ListenerReplacesAnAbandonedSocketButNoFile) {
  WriteBytes(folder_ / "file", "text");
  EXPECT_FALSE(ReadContents("unix:" + folder_ / "file").status.ok());
  EXPECT_EQ(ReadBytes(folder_ / "file"), "text");
  ASSERT_EQ(mknod((folder_ / "socket").c_str(), S_IFSOCK | S_IRWXU, 0), 0);
  auto reading = Listen("unix:" + folder_ / "socket");
  RecordCount(1);
  ExpectCount(reading.get(), 1);
}

TEST_F(SinksTest, TcpListensOnLoopbackAndOutlastsSilentConnections) {
  auto reading = Listen("tcp:0");
  const int port = std::stoi(options_.destination.substr(options_.destination.rfind(':') + 1));
  std::array<char, 64> loopback{};
  std::snprintf(loopback.data(), loopback.size(), "0100007F:%04X 00000000:0000 0A", port);
  EXPECT_TRUE(Contains(ReadBytes("/proc/net/tcp"), loopback.data()));
  EXPECT_TRUE(Connect(options_.destination, {}).ok());
  const absl::StatusOr<FileDescriptor> lingering = Connect(options_.destination, {});
  RecordCount(kWords);
  ExpectCount(reading.get(), kWords);
}

TEST_F(SinksTest, SlowReaderHoldsTheProgramBackAndLosesNothing) {
  constexpr size_t kManyWords = 10'000'000;
  FileDescriptor end = UsePipe();
  options_.compression = Compression::kNone;
  auto program = std::async(std::launch::async, [&] { RecordCount(kManyWords); });
  EXPECT_EQ(program.wait_for(std::chrono::milliseconds(500)), std::future_status::timeout);
  const TraceContents trace = ReadContents(TraceReader::OpenDescriptor(end.Release(), "pipe"));
  ExpectCount(trace, kManyWords);
  EXPECT_LT(trace.summary.footer.value().peak_buffer_bytes, kManyWords * sizeof(uint32_t) / 2);
}

TEST_F(SinksTest, DroppingModeRunsOnAndAccountsForEveryWord) {
  constexpr size_t kManyWords = 5'000'000;
  FileDescriptor end = UsePipe();
  options_.compression = Compression::kNone;
  options_.drop_when_full = true;
  const std::unique_ptr<Recorder> recorder = Open();
  Probe(recorder->OpenLog(ThreadId{1})).Count(kManyWords);
  recorder->Emit(RecordId::kThread, {1, "late", false});
  const std::jthread finishing([&] { recorder->Finish(); });
  TraceContents trace = ReadContents(TraceReader::OpenDescriptor(end.Release(), "pipe"));
  ASSERT_TRUE(trace.whole()) << trace.problems;
  const uint64_t dropped = trace.summary.footer.value().dropped_words;
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(trace.threads[1].words.size() + dropped, kManyWords);
  uint64_t noted = 0;
  for (const std::string& note : trace.threads[1].records) {
    EXPECT_TRUE(Contains(note, ":Lost(dropped,flow words,")) << note;
    noted += std::stoull(note.substr(note.rfind(',') + 1));
  }
  EXPECT_EQ(noted, dropped);
  EXPECT_EQ(trace.checkpoints.size(), trace.threads[1].records.size());
  EXPECT_EQ(trace.threads[0].records, Strings{"0:Thread(1,late,0)"});
}

TEST_F(SinksTest, FullDeviceStopsTracingWithOneMessage) {
  options_.destination = "/dev/full";
  ExpectOneFailureMessage("/dev/full: No space left on device");
}

TEST_F(SinksTest, ReaderGoneBeforeTheFirstWriteRaisesNoSignal) {
  UsePipe();
  ExpectOneFailureMessage("Broken pipe");
}

TEST_F(SinksTest, ReaderGoneLaterReleasesWaitingThreads) {
  options_.compression = Compression::kNone;
  const std::jthread reader([end = UsePipe()]() mutable {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    end = FileDescriptor();
  });
  ExpectOneFailureMessage("Broken pipe");
}

TEST_F(SinksTest, WrongDestinationsAreRefusedWithTheCause) {
  WriteBytes(folder_ / "text", "text");
  const FileDescriptor read_only(open((folder_ / "text").c_str(), O_RDONLY));
  for (const auto& [destination, cause] : std::map<std::string, std::string>{
           {folder_ / "no/run.trail", "No such file or directory"},
           {folder_ / "", "Is a directory"},
           {folder_ / "text/run.trail", "Not a directory"},
           {"fd:999", "not open"},
           {"fd:" + std::to_string(read_only.get()), "not open for writing"},
           {"fd:x", "expected fd:N"},
           {"tcp:localhost", "expected tcp:HOST:PORT"},
           {"tcp:localhost:65536", "expected tcp:HOST:PORT"},
           {"unix:" + std::string(200, 'x'), "from 1 to 107 bytes"},
           {"unix:" + folder_ / "nobody", "cannot connect"}}) {
    options_.destination = destination;
    const std::string error = OpenError();
    EXPECT_TRUE(Contains(error, cause)) << destination << ": " << error;
  }
  options_.destination = "/dev/null";
  options_.split_bytes = 1000;
  EXPECT_TRUE(Contains(OpenError(), "split= needs a regular file"));
}

}  // namespace
}  // namespace startrail
