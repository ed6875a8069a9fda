// Awkward names, failures, interruptions and terminals.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "tests/end_to_end/reports/support.h"
#include "tests/end_to_end/reports/terminal.h"

namespace startrail {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

const Argv& Formats() {
  static const Argv formats = {"collapsed", "csv", "dot", "lcov", "perfetto", "pprof", "sqlite"};
  return formats;
}

Outcome Shell(const std::string& script, const std::string& trace) {
  return RunProcess({"bash", "-o", "pipefail", "-c", script, BuildPath("startrail"), trace});
}

void ExpectPlainText(const std::string& text, const std::string& what) {
  const auto is_control = [](char c) { return c >= 0 && c < ' ' && c != '\n' && c != '\t'; };
  EXPECT_TRUE(std::ranges::none_of(text, is_control)) << what;
  OutputOf({"iconv", "-f", "UTF-8", "-t", "UTF-16", WriteScratchFile("text", text)});
}

TEST(BadInput, AwkwardNamesStayText) {
  STARTRAIL_NEEDS_JDK(17);
  const std::string trace = TraceOnly("AwkwardNames", "AwkwardNames*, C*");
  const std::string quoted = R"(a b,"c"\\d\te\nf)";
  const Argv names = {
      "Größe", "𝕏🚀", R"(lone\ud800)", R"(nul\u0000inside)", quoted, std::string(65535, 'm')};
  for (const char* report : {"methods", "lines", "flat", "callers", "allocations"}) {
    for (const char* format : {"text", "jsonl"}) {
      ExpectPlainText(
          OutputOf(StartrailCommand({"report", report, trace, "--format", format, "-n", "0"})),
          report);
    }
  }
  EXPECT_THAT(Columns({"report", "flat", trace}, {"method"}), IsSupersetOf(names));
  EXPECT_THAT(Columns({"diff", TraceProfiled(), trace}, {"method"}), IsSupersetOf(names));

  const std::string database = Export("sqlite", trace);
  EXPECT_THAT(Query(database, "SELECT name FROM Method"), IsSupersetOf(names));
  EXPECT_THAT(Query(database, "SELECT method FROM report_flat"), IsSupersetOf(names));
  const std::string csv = Export("csv", trace, {"--event", "ThreadStart"});
  EXPECT_THAT(LinesOf(OutputOf({"sqlite3", ":memory:", ".import --csv " + csv + " t",
                                "SELECT thread_name_field FROM t"})),
              IsSupersetOf(names));

  const std::string svg = OutputOf({"dot", "-Tsvg", Export("dot", trace, {"--may-call"})});
  EXPECT_THAT(svg, HasSubstr(R"(>Ca b,&quot;c&quot;\\d\te\nf<)"));
  EXPECT_THAT(svg, HasSubstr(R"(>nul\u0000inside()<)"));
  const std::string stacks = ReadFile(Export("collapsed", trace, {"--by", "calls"}));
  ExpectPlainText(stacks, "collapsed");
  EXPECT_THAT(stacks, HasSubstr("$$Lambda.call;AwkwardNames.lambda$main$0;C" + quoted + "." +
                                quoted + " 1\n"));
  EXPECT_THAT(DecodePprof(Export("pprof", trace)).Values("string_table"),
              Contains(R"(Clone\\ud800.lone\\ud800)"));
  std::vector<std::string> slices;
  for (const Slice& slice : DecodePerfetto(Export("perfetto", trace)))
    slices.push_back(slice.stack);
  EXPECT_THAT(slices, Contains(testing::EndsWith(R"(;Clone\\ud800.lone\\ud800())")));
}

// AwkwardNames has no line numbers, and no name that is a formula, markup or a terminal's escape.
TEST(BadInput, NamesThatAreCodeElsewhere) {
  const std::string trace = TraceOnly("NamesLikeCode", "NamesLikeCode*");
  const std::string formula = R"(=cmd|' ,\u001b'!A1&lt)";
  EXPECT_THAT(Columns({"report", "methods", trace}, {"method"}), Contains("'" + formula));
  EXPECT_THAT(ReadFile(Export("csv", trace, {"--report", "methods"})),
              HasSubstr("\"'" + formula + "\""));
  EXPECT_THAT(ReadFile(Export("csv", trace)), HasSubstr(",\"'@SUM(1);<b>&amp;\","));
  ExpectPlainText(OutputOf(StartrailCommand({"report", "lines", trace})), "lines");
  EXPECT_THAT(OutputOf({"dot", "-Tsvg", Export("dot", trace)}), HasSubstr("!A1&amp;lt()"));
  EXPECT_THAT(ReadFile(Export("collapsed", trace, {"--threads"})),
              HasSubstr(R"([@SUM(1)\u003b<b>&amp\u003b];)"));
  const std::string coverage = ReadFile(Export("lcov", trace));
  EXPECT_THAT(coverage, HasSubstr(R"(SF:\u003cb\u003e\nSF:x)"
                                  "\n"));
  EXPECT_THAT(coverage, HasSubstr(R"(FNDA:1,NamesLikeCode$Renamed.=cmd|' \u002c\u001b'!A1&lt()V)"));
}

TEST(BadInput, FailedExportsLeaveNothing) {
  const std::string trace = TraceProfiled(100'000);
  std::filesystem::create_directory(ScratchFolder() + "/out");
  const std::string kept = WriteScratchFile("out/kept", "as before");
  const auto expect_failure = [&](const Outcome& outcome, int code, const std::string& message) {
    EXPECT_EQ(outcome.exit_code, code) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(ReadFile(kept), "as before");
    EXPECT_EQ(OutputOf({"ls", "-A", "out"}), "kept\n");
  };
  for (const std::string& format : Formats()) {
    SCOPED_TRACE(format);
    expect_failure(Startrail({"export", format, kept, "-o", trace}), 2, "would replace the trace");
    expect_failure(Startrail({"export", format, "missing", "-o", kept}), 1, "cannot open missing");
    expect_failure(Startrail({"export", format, trace, "-o", "/dev/full"}), 1, "No space left");
    // The messages go through a pipe, which the limit on file sizes spares.
    const std::string limited = "(ulimit -f 0; \"$0\" export " + format + " \"$1\" -o out/kept)";
    expect_failure(Shell(limited + " 2>&1 | cat >&2", trace), 1, "cannot");
    expect_failure(Shell("\"$0\" export " + format + " \"$1\" -o - >&-", trace), 1, "cannot write");
  }
  expect_failure(Startrail({"export", "svg", trace}), 2, "one of callgrind, collapsed, csv, dot");
  expect_failure(Startrail({"export", "dot", trace, "-o", kept, "--min-share", "0.5"}), 2, "0.5%");
  expect_failure(Startrail({"export", "csv", trace, "-o", kept, "--to", "3"}), 2, "500ms");
  expect_failure(Startrail({"export", "csv", trace, "-o", kept, "--event", "GCStrat"}), 1,
                 "GCStart");

  for (const char* format : {"perfetto", "csv --event '*'", "sqlite --event '*'"}) {
    const std::string command = std::string("\"$0\" export ") + format + " --max-mb 1 ";
    const Outcome refusal = Shell(command + "\"$1\" -o -", trace);
    expect_failure(refusal, 1, "larger than 1 MB: choose a window, such as --from ");
    expect_failure(Shell(command + "- -o out/kept <\"$1\"", trace), 1, "larger than 1 MB");
  }
  const std::string refusal = Shell(R"("$0" export perfetto "$1" -o - --max-mb 1)", trace).err;
  const size_t window = refusal.find("--from");
  EXPECT_EQ(Shell(R"("$0" export perfetto "$1" -o fits --max-mb 1 )" +
                      refusal.substr(window, refusal.find(';') - window),
                  trace)
                .exit_code,
            0);

  const Outcome head = Shell(R"("$0" export csv "$1" --event '*' -o - | head -c 5)", trace);
  EXPECT_EQ(std::tuple(head.exit_code, head.out, head.err), std::tuple(0, "event", ""));

  const std::string bytes = ReadFile(trace);
  const std::string cut = WriteScratchFile("cut.trail", bytes.substr(0, bytes.size() - 20));
  EXPECT_EQ(Startrail({"export", "sqlite", cut, "-o", "cut.db"}).exit_code, 3);
  EXPECT_THAT(Query("cut.db", "SELECT complete, (SELECT max(calls) FROM report_flat) FROM trace"),
              ElementsAre("0 100001"));
}

TEST(BadInput, ShowsProgressAndEndsOnCtrlC) {
  const std::string bytes = ReadFile(TraceProfiled());
  std::filesystem::create_directory(ScratchFolder() + "/out");
  for (const char* command :
       {"export sqlite -o out/db", "report flat", "metrics", "check", "heap"}) {
    SCOPED_TRACE(command);
    // The trace never ends, as the rest of it is held back.
    const std::string fifo = NewScratchPath(".fifo");
    ASSERT_EQ(mkfifo(fifo.c_str(), S_IRWXU), 0);
    const int sender = open(fifo.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    ASSERT_GT(write(sender, bytes.data(), bytes.size() - 20), 0);
    Terminal terminal;
    Process process({"env", "--default-signal=INT", "TERM=xterm", "TMPDIR=out", "sh", "-c",
                     std::string("exec \"$0\" ") + command + " \"$1\" 2>\"$2\"",
                     BuildPath("startrail"), fifo, terminal.path()});
    EXPECT_TRUE(process.WaitUntil(
        [&] { return terminal.Text().find("startrail: reading") != std::string::npos; }));
    process.Signal(SIGINT);
    EXPECT_EQ(process.Wait().exit_code, 128 + SIGINT);
    EXPECT_THAT(terminal.Text(), testing::EndsWith("\r\x1b[K"));
    EXPECT_EQ(OutputOf({"ls", "-A", "out"}), "");
    close(sender);
  }

  Process listener(
      {"sh", "-c", R"(exec "$0" counts unix:out/socket 2>&1)", BuildPath("startrail")});
  ASSERT_TRUE(listener.WaitForOutput("listening"));
  listener.Signal(SIGTERM);
  EXPECT_EQ(listener.Wait().exit_code, 128 + SIGTERM);
  EXPECT_EQ(OutputOf({"ls", "-A", "out"}), "");
}

}  // namespace
}  // namespace startrail
