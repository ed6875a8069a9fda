// A pattern that matches nothing is named, and an empty result is never a success.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "tests/end_to_end/harness/java.h"

namespace startrail {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string TraceRounds(const std::string& spec) {
  return TraceJava("Rounds 1", "spec=" + WriteScratchFile("spec.sj", spec)).trace;
}

TEST(Patterns, EveryCommandNamesAScopeThatMatchesNothing) {
  const std::string trace = TraceRounds("use metrics; scope { include class Rounds.Item; }");
  const auto names_it = HasSubstr(
      "the spec's include 'Rounds.Item' matches no class that was loaded; did you mean "
      "'Rounds$Item'?");
  for (const Argv& command : std::vector<Argv>{{"metrics", trace, "--metric", "base.methods"},
                                               {"counts", trace},
                                               {"print", trace},
                                               {"report", "flat", trace},
                                               {"diff", trace, trace, "--threshold", "5%"},
                                               {"export", "collapsed", trace, "-o", "-"},
                                               {"render", trace, "-o", "-"},
                                               {"heap", trace},
                                               {"db", "add", "study.db", trace}}) {
    const Outcome outcome = Startrail(command);
    EXPECT_EQ(outcome.exit_code, 1) << command[0];
    EXPECT_THAT(outcome.err, names_it) << command[0];
  }
  for (const char* command : {"info", "check"}) {
    EXPECT_THAT(Startrail({command, trace}).err, names_it) << command;
  }
}

struct SpecCase {
  const char* spec;
  const char* message;
  int metrics_code;
  int threshold_code;
};

TEST(Patterns, OfEachKindInASpecAreNamed) {
  for (const auto& [spec, message, metrics_code, threshold_code] : std::vector<SpecCase>{
           {"include method Rounds.onmain; }",
            "'Rounds.onmain' matches no method; did you mean 'Rounds.onMain'?", 1, 1},
           {"include class Rounds; include thread mian; }",
            "'mian' matches no thread; did you mean 'main'?", 1, 1},
           {"include class Rounds, Runds$*; }", "include 'Runds$*' matches no class", 0, 1},
           {"include class Rounds; exclude method *.onWroker; }",
            "exclude '*.onWroker' matches no method; did you mean 'Rounds.onWorker'?", 0, 0},
           {"include class Rounds; } window { during: call 2 of Rounds.rnud; }",
            "window 'Rounds.rnud' matches no method; did you mean 'Rounds.round'?", 1, 1},
           {"include class Rounds; } window { during: call 6 of Rounds.round; }", "never opened", 1,
            1},
           {"include class Rounds; } window { stop: call 2 of Round.round; }",
            "window 'Round' matches no class that was loaded; did you mean 'Rounds'?", 0, 1},
           {"include class Rounds; } heapdump { method Rounds.end; }",
            "heapdump 'Rounds.end' matches no method", 0, 1}}) {
    const std::string trace = TraceRounds(std::string("use calls; scope { ") + spec);
    const Outcome metrics = Startrail({"metrics", trace, "--metric", "base.methods"});
    EXPECT_THAT(metrics.err, HasSubstr(message));
    EXPECT_EQ(metrics.exit_code, metrics_code) << spec;
    EXPECT_EQ(Startrail({"diff", trace, trace, "--threshold", "0"}).exit_code, threshold_code)
        << spec;
  }
}

TEST(Patterns, ThatMatchDrawNoWord) {
  for (const char* preset : {"calls", "gc"}) {
    const std::string trace = TraceRounds(std::string("use ") + preset + R"(;
        scope { include method Rounds.on*; exclude class java/util/*; exclude thread Thread-1; })");
    const Outcome metrics = Startrail({"metrics", trace});
    EXPECT_EQ(metrics.exit_code, 0);
    EXPECT_EQ(metrics.err, "");
  }
}

TEST(Patterns, OfAFilterAreNamed) {
  const std::string trace = TraceRounds("use calls; scope { include class Rounds*; }");
  const Outcome print = Startrail({"print", trace, "--class", "Rounds", "--class", "Rounds.Item",
                                   "--method", "onmain", "--thread", "Thread0"});
  EXPECT_EQ(print.exit_code, 1);
  EXPECT_THAT(
      print.err,
      AllOf(HasSubstr("--class 'Rounds.Item' matches no class; did you mean 'Rounds$Item'?"),
            HasSubstr("--method 'onmain' matches no method; did you mean 'onMain'?"),
            HasSubstr("--thread 'Thread0' matches no thread; did you mean 'Thread-0'?")));
  const std::string layout = WriteScratchFile("layout.json", R"({"panels": [{"view": "bars"}],
      "selection": {"entities": {"entity": "Method", "pattern": "onWroker"}}})");
  const Outcome render = Startrail({"render", trace, "--layout", layout, "-o", "page.html"});
  EXPECT_EQ(render.exit_code, 1);
  EXPECT_THAT(render.err, HasSubstr("onWroker"));
  // The last thread comes long after the first line.
  EXPECT_EQ(Startrail({"print", trace, "--thread", "main", "--thread", "Thread-4", "-n", "1"}).err,
            "");

  for (const Argv& command : std::vector<Argv>{{"metrics", trace},
                                               {"counts", trace, "--by", "method"},
                                               {"print", trace},
                                               {"report", "flat", trace},
                                               {"export", "collapsed", trace, "-o", "-"}}) {
    Argv misspelt = command;
    misspelt.insert(misspelt.end(), {"--library", "Runds"});
    const Outcome warned = Startrail(misspelt);
    EXPECT_EQ(warned.exit_code, 0) << command[0];
    EXPECT_THAT(warned.err, HasSubstr("--library 'Runds*' matches no class")) << command[0];
    Argv empty = command;
    empty.insert(empty.end(), {"--library", "Rounds", "--space", "app"});
    const Outcome failed = Startrail(empty);
    EXPECT_EQ(failed.exit_code, 1) << command[0];
    EXPECT_THAT(failed.err, HasSubstr("--space app matches no")) << command[0];
  }
}

TEST(Patterns, AThreadsNameCoversItsWholeLife) {
  const TracedRun run = TraceJava("Hello", "spec=calls");
  const auto calls = [&](const Argv& threads) {
    Argv arguments = {"--event", "MethodEntry"};
    for (const std::string& thread : threads)
      arguments.insert(arguments.end(), {"--thread", thread});
    return std::ranges::count(run.Tool("print", arguments), '\n');
  };
  EXPECT_EQ(calls({"main"}), calls({"1"}));
  EXPECT_EQ(std::to_string(calls({"?*"})), run.Metric("base.methods", "whole"));
  // No id starts with a letter.
  EXPECT_EQ(calls({"main", "*e*", "DestroyJavaVM"}), calls({}));
}

TEST(Patterns, AnEventThatWasNotRecordedComesWithItsSpecLine) {
  const Outcome print = Startrail({"print", TraceRounds("use gc;"), "--event", "exceptionthrow"});
  const size_t line = print.err.find("event ExceptionThrow {");
  ASSERT_NE(line, std::string::npos) << print.err;
  const std::string trace = TraceRounds("use gc; " + print.err.substr(line));
  EXPECT_EQ(Startrail({"print", trace, "--event", "ExceptionThrow"}).exit_code, 0);
}

TEST(Patterns, MisspeltWordsGetASuggestion) {
  for (const auto& [command, message] : std::vector<std::pair<Argv, std::string>>{
           {{"metrcs"}, "there is no command 'metrcs'; did you mean 'metrics'?"},
           {{"flat", "a.trail"}, "did you mean 'report flat'?"},
           {{"export", "perfeto"}, "did you mean 'perfetto'?"},
           {{"print", "a.trail", "--thraed", "main"}, "did you mean '--thread'?"},
           {{"run", "java", "-cp", ".", "Hello"}, "the command goes after --"},
           {{"run", "--spec", "call", "--", "java", "Hello"},
            "startrail: no preset or file is named 'call'; did you mean 'calls'?\n"},
           {{"run", "--option", "engin=step", "--", "java", "Hello"},
            "startrail: unknown option 'engin'; did you mean 'engine'?\n"},
           {{"attach", "0", "--spec", "lock"},
            "startrail: no preset or file is named 'lock'; did you mean 'locks'?\n"}}) {
    const Outcome outcome = Startrail(command);
    EXPECT_NE(outcome.exit_code, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(Startrail({"spec", "call"}).err,
            "no preset or file is named 'call'; did you mean 'calls'?\n");
}

}  // namespace
}  // namespace startrail
