// From a failure to its cause. The lines and counts are those of Dates.java and CallCosts.java.
#include <gmock/gmock.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "tests/end_to_end/harness/java.h"
#include "tests/end_to_end/harness/output.h"

namespace startrail {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kFailure = "throw:java.time.DateTimeException";

std::string TraceDates(int wrong, const std::string& options = "spec=metrics",
                       const std::string& early_class = "java.lang.Object") {
  return TraceJava("Dates " + std::to_string(wrong) + " " + early_class, options).trace;
}

std::string TraceCosts(const std::string& options = "") {
  return TraceJava("CallCosts", "include=CallCosts*" + options).trace;
}

std::string TopAt(const std::string& trace, const std::string& place) {
  return Columns({"stack", trace, "--at", place, "-n", "1"}, {"place", "line"}).at(0);
}

TEST(Exceptions, AreInEachPresetWithTheirSites) {
  for (const std::string preset : {"calls", "bytecode", "metrics"}) {
    SCOPED_TRACE(preset);
    const std::string trace = TraceDates(40, "spec=" + preset);
    // The finally block's rethrow is no new throw, and no catch.
    EXPECT_THAT(Columns({"report", "exceptions", trace, "--space", "app"},
                        {"count", "place", "method", "caught_method", "caught_line"}),
                ElementsAre("1 throw:java.time.format.DateTimeParseException#1 parse  ",
                            "2 throw:java.lang.NumberFormatException#1 parseInt swallow 32"));
    const std::vector<std::string> frames =
        Columns({"stack", trace, "--at", std::string(kFailure) + "#2"}, {"place"});
    EXPECT_THAT(frames, Contains("Dates.parse#40"));
    EXPECT_THAT(Startrail({"stack", trace, "--at", std::string(kFailure) + "#3"}).err,
                HasSubstr("has 2 throws of java.time.DateTimeException"));
  }
}

TEST(Exceptions, OfOneKeptObjectAreEachNewAndHaveTheirLines) {
  for (const char* spec : {",spec=calls", ",spec=metrics"}) {
    const std::string trace = TraceCosts(spec);
    EXPECT_THAT(
        Columns({"report", "exceptions", trace}, {"count", "method", "line", "caught_method"}),
        ElementsAre("3 check 52 main"));
    EXPECT_EQ(TopAt(trace, "throw:RuntimeException#2"), "CallCosts.check#1001 52");
    EXPECT_THAT(Columns({"report", "exceptions", trace, "--at", "CallCosts.check#2001"}, {"place"}),
                ElementsAre("throw:java.lang.IllegalStateException#3"));
  }
}

TEST(Walk, ListsTheLinesBeforeAThrowEachWithItsPlace) {
  const std::string trace = TraceDates(40);
  const Argv lines = {"print", trace, "--at", kFailure, "--lines", "--before", "7", "--after", "1"};
  EXPECT_THAT(Columns(lines, {"method"}), ElementsAre("main", "make", "make", "make", "make",
                                                      "parse", "parse", "create", "main"));
  const std::vector<std::string> numbers = Columns(lines, {"line"});
  EXPECT_THAT(std::span(numbers).first(7), ElementsAre("54", "22", "23", "24", "26", "17", "18"));
  const std::vector<std::string> places = Columns(lines, {"place"});
  for (size_t i = 0; i < places.size(); ++i)
    EXPECT_THAT(TopAt(trace, places[i]), testing::EndsWith(" " + numbers[i])) << places[i];

  EXPECT_EQ(TopAt(trace, "Dates.java:24"), "Dates.make#40 24");
  EXPECT_EQ(TopAt(trace, "Dates.java:22#7"), "Dates.make#7 22");
  EXPECT_EQ(TopAt(trace, "Dates.java:22#last"), "Dates.make#40 22");
  const std::string text = OutputOf(StartrailCommand(
      {"print", trace, "--lines", "--source-path", SourcePath("tests/end_to_end/programs")}));
  EXPECT_THAT(text, HasSubstr("day = 31;"));
  EXPECT_THAT(text, HasSubstr(" more times"));
  EXPECT_LT(LinesOf(text).size(), 60);
}

TEST(Walk, NeverFoldsACallThatIsUnderWayAtThePlace) {
  const std::string trace = TraceJava("OneLineCalls", "spec=bytecode,values=port+share").trace;
  const auto before = [&](const char* place) {
    return OutputOf(StartrailCommand({"print", trace, "--at", place, "--lines"}));
  };
  EXPECT_THAT(before("throw:NumberFormatException"),
              testing::ContainsRegex("more times\n +OneLineCalls.port#100.1 +[^ ]+ ..host: 80"));
  EXPECT_THAT(before("throw:ArithmeticException"),
              testing::ContainsRegex("more times\n> +[^ ]+ +OneLineCalls.java:5 .7200, 0"));
}

TEST(Walk, PrintsTheRecordsOfAWholePrintAroundAPlace) {
  const std::string trace = TraceCosts(",values=twoSums");
  const std::vector<std::string> all = LinesOf(OutputOf(StartrailCommand(
      {"print", trace, "--thread", "main", "--class", "CallCosts", "-n", "300000"})));
  size_t entry = 0;
  for (int calls = 0; calls < 900; ++entry)
    calls +=
        all.at(entry).starts_with("MethodEntry") && all[entry].find("twoSums") != std::string::npos;
  --entry;
  EXPECT_THAT(all[entry], HasSubstr("args=[20]"));
  // So far that it takes several of the thread's chunks.
  const std::span<const std::string> around = std::span(all).subspan(entry - 200'000, 200'021);
  EXPECT_TRUE(std::ranges::equal(
      LinesOf(OutputOf(StartrailCommand({"print", trace, "--class", "CallCosts", "--at",
                                         "twoSums#900", "--before", "200000", "--after", "20"}))),
      around));
}

TEST(Walk, ShowsATreeWithTheCostsOfTheBytecode) {
  const std::string trace = TraceCosts(",values=twoSums+sum");
  const std::vector<std::string> columns = {"depth", "method", "runs", "bytecodes", "calls"};
  EXPECT_THAT(Columns({"tree", trace, "--depth", "2"}, columns),
              testing::IsSupersetOf({"1 twoSums 3000 612000 9000", "2 sum 3000 297000 3000",
                                     "1 countDown 3000 147000 18000",
                                     "2 countDown 3000 120000 15000", "1 check 3000 9003 3000"}));
  EXPECT_THAT(
      Columns({"tree", trace, "--at", "twoSums#3"}, {"place", "bytecodes", "values", "result"}),
      ElementsAre("CallCosts.twoSums#3 384 20 380", "CallCosts.sum#5 189 20 190",
                  "CallCosts.sum#6 189 20 190"));
}

TEST(Walk, FoldsTheLibraryButNotItsCallsBack) {
  const std::string trace = TraceJava("Blamed", "spec=bytecode").trace;
  const Argv tree = {"tree", trace, "--at", "Blamed.callBack#2"};
  EXPECT_THAT(Columns(tree, {"depth", "method", "runs"}), Contains("2 allocate 3"));
  EXPECT_THAT(Columns(tree, {"method"}), Not(Contains("iterator")));
  EXPECT_THAT(Columns({"tree", trace, "--at", "Blamed.callBack#2", "--with-library"}, {"method"}),
              Contains("iterator"));
}

TEST(Walk, SaysWhyAPlaceIsNotThereAndAnswersForACutTrace) {
  const std::string trace = TraceCosts();
  for (const auto& [place, code, message] :
       {std::tuple{"CallCosts.twoSums#3001", 1, "has 3,000 calls of"},
        {"CallCosts.twoSum", 1, "did you mean 'CallCosts.twoSums'"},
        {"throw:java.lang.Error", 1, "0 throws of"},
        {"CallCosts.java:52#9000", 1, "has 3,000 runs of CallCosts.java:52"},
        {"CallCosts.java:1", 1, "no code at line 1"},
        {"CallCost.java:52", 1, "did you mean 'CallCosts.java'"},
        {"twoSums#1+99999999", 1, "does not run that many"},
        {"throw:", 2, "is no place"},
        {"twoSums#0", 2, "is no place"}}) {
    for (const char* command : {"tree", "counts"}) {
      const Outcome refused = Startrail({command, trace, "--at", place});
      EXPECT_EQ(refused.exit_code, code) << place;
      EXPECT_THAT(refused.err, HasSubstr(message));
    }
  }
  const std::string bytes = ReadFile(trace);
  const Outcome cut =
      Startrail({"tree", WriteScratchFile("cut.trail", bytes.substr(0, bytes.size() - 20)), "--at",
                 "twoSums#3"});
  EXPECT_EQ(cut.exit_code, 3);
  EXPECT_THAT(cut.out, HasSubstr("384"));
  EXPECT_EQ(Startrail({"counts", "cut.trail", "--at", "twoSums#3001"}).exit_code, 3);
}

TEST(Part, IsOneCallFromAFileFromPartsAndFromAStream) {
  const std::string trace = TraceCosts();
  for (const std::string& whole : {trace, TraceCosts(",split=8k,compress=none")}) {
    for (const auto& [place, bytecodes] : {std::pair{"twoSums#2999", "204\n"},
                                           {"countDown#last", "4\n"},
                                           {"countDown#7", "49\n"},
                                           {"throw:IllegalStateException#3", "4\n"}}) {
      EXPECT_EQ(OutputOf(StartrailCommand(
                    {"metrics", whole, "--at", place, "--metric", "base.instructions.value"})),
                bytecodes)
          << place;
    }
    // All but the 6 of twoSums itself; and all of it, as main lies below.
    for (const auto& [under, bytecodes] : {std::pair{"sum", "198\n"}, {"main", "204\n"}}) {
      EXPECT_EQ(OutputOf(StartrailCommand({"metrics", whole, "--at", "twoSums#2999", "--under",
                                           under, "--metric", "base.instructions.value"})),
                bytecodes);
    }
  }
  EXPECT_EQ(
      OutputOf({"sh", "-c",
                R"(cat "$1" | "$0" metrics - --at twoSums#3 --metric base.instructions.value)",
                BuildPath("startrail"), trace}),
      "384\n");
}

TEST(FirstDifference, IsTheBranchThatWentAnotherWay) {
  const std::string good = TraceDates(0);
  const std::string bad = TraceDates(40, "spec=metrics", "Dates$Months");
  const Outcome differs = Startrail({"diff", good, bad, "--first", "--format", "tsv"});
  EXPECT_EQ(differs.exit_code, 1) << differs.err;
  const std::vector<std::string> rows = LinesOf(differs.out);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_THAT(rows[1], HasSubstr("\t23\tDates.make#40+8\tgoes on at Dates.java:26 "));
  EXPECT_THAT(rows[2], HasSubstr("\t23\tDates.make#40+8\tgoes on at Dates.java:24 "));
  // The JDK's work differs, and so does the thread that initialises a class.
  EXPECT_EQ(Startrail({"diff", good, TraceDates(0, "spec=bytecode", "Dates$Months"), "--first"})
                .exit_code,
            0);
  EXPECT_THAT(Startrail({"diff", good, TraceDates(40, "spec=calls"), "--first"}).out,
              HasSubstr("throws out of Dates.parse(String)"));
}

TEST(FirstDifference, IsAlsoTheFirstValue) {
  const Outcome differs = Startrail({"diff", TraceDates(0, "values=Dates.parse"),
                                     TraceDates(40, "values=Dates.parse"), "--first"});
  EXPECT_THAT(differs.out, HasSubstr("Dates.parse#40  is called with \"2021-02-10\""));
  EXPECT_THAT(differs.out, HasSubstr("Dates.parse#40  is called with \"2021-02-31\""));
}

TEST(FirstDifference, IsFoundFarIntoARunAndOnAnyThread) {
  const auto count = [](const std::string& calls) {
    return TraceJava("ManyCalls " + calls, "include=ManyCalls").trace;
  };
  const Outcome differs = Startrail({"diff", count("3000000"), count("3000001"), "--first"});
  EXPECT_THAT(differs.out, HasSubstr("at ManyCalls.java:10 "));
  // 7 before the loop, 12 in each round, and 4 in its last test.
  EXPECT_THAT(differs.out, HasSubstr("ManyCalls.main#1+36000011  goes on at ManyCalls.java:11"));

  const std::string scope = "include=Rounds*";
  const Outcome worker =
      Startrail({"diff", TraceJava("Rounds 10", scope).trace, TraceJava("Rounds 11", scope).trace,
                 "--first", "--thread", "Thread-*"});
  EXPECT_EQ(worker.exit_code, 1);
  EXPECT_THAT(worker.out, HasSubstr("on thread Thread-0")) << worker.err;
}

// As HotValues.java works them out, in the JSON of `print`.
nlohmann::json HotArguments(int64_t count) {
  const std::array<std::string, 6> texts = {
      "", "eight ch", "plain, but longer", "café", std::string("a\0b", 3), "€5"};
  const std::array<nlohmann::json, 5> others = {
      nullptr,
      {{"class", "HotValues$Side"}, {"name", count % 2 == 0 ? "LEFT" : "RIGHT"}},
      count,
      count % 700 == 3 ? nlohmann::json(std::string(256, 'x')) : nlohmann::json(-3 * count),
      count % 3 == 0};
  return {count, static_cast<int64_t>(count * 0x9e3779b97f4a7c15) >> 12, texts[count % 6],
          others[count % 5]};
}

// Enough calls for compiled probes, and for several laps of a ring.
TEST(Values, OfHotCodeAreEachWithTheirCall) {
  constexpr int kCalls = 30'000;
  for (const std::string options : {"", ",checked,split=64k"}) {
    const TracedRun run = TraceJava("HotValues " + std::to_string(kCalls),
                                    "include=HotValues*,values=HotValues.step" + options);
    std::istringstream lines(
        OutputOf(StartrailCommand({"print", run.trace, "--method", "HotValues.step", "--event",
                                   "MethodEntry", "--event", "MethodExit", "--format", "jsonl"})));
    std::map<std::string, int64_t> calls;
    for (std::string line; std::getline(lines, line);) {
      nlohmann::json event = nlohmann::json::parse(line);
      int64_t& count = calls[event["env_name"]];
      const nlohmann::json arguments = HotArguments(count);
      if (event["event"] == "MethodEntry") {
        ASSERT_EQ(event["args"], arguments) << options;
        continue;
      }
      ASSERT_EQ(event["result"], count % 1000 == 999
                                     ? nlohmann::json()
                                     : nlohmann::json(arguments[1].get<int64_t>() ^ count));
      ++count;
    }
    EXPECT_EQ(calls, (std::map<std::string, int64_t>{{"main", kCalls}, {"second", kCalls}}));
  }
}

TEST(Values, KeepNoObjectAliveAndStayOutOfExports) {
  const TracedRun run = TraceJava("Dates 0 java.lang.Object", "values=Dates.*");
  EXPECT_EQ(run.out, "null\n");
  EXPECT_THAT(Columns({"report", "exceptions", run.trace, "--space", "app"}, {"message"}),
              Contains(HasSubstr("secret")));
  EXPECT_THAT(Columns({"report", "each", run.trace, "--method", "Dates.parse", "--by-arg", "1"},
                      {"runs", "argument"}),
              testing::UnorderedElementsAre("10 2021-02-10", "10 2021-02-11", "10 2021-02-12",
                                            "10 2021-02-13", "10 2021-02-14"));
  for (const Argv& command : {Argv{"export", "sqlite"}, {"export", "csv"}, {"render"}}) {
    for (const bool asked : {false, true}) {
      if (asked && command[0] == "render") continue;
      Argv arguments = command;
      const std::string file = NewScratchPath(".out");
      arguments.insert(arguments.end(), {run.trace, "-o", file});
      if (asked) arguments.emplace_back("--values");
      OutputOf(StartrailCommand(arguments));
      for (const char* value : {"2021-02-13", "For input string: "})
        EXPECT_EQ(Occurrences(ReadFile(file), value) != 0, asked) << command.back() << value;
    }
  }
  EXPECT_THAT(TraceJava("Hello", "spec=gc,values=main").err, HasSubstr("use calls"));
}

}  // namespace
}  // namespace startrail
