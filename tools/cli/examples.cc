#include "tools/cli/examples.h"

#include <array>

#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr auto kExamples = std::to_array<Example>({
    {"run -- java -cp app.jar Main", "Print a program's metrics when it ends"},
    {"run --spec calls -o run.trail -- java -jar app.jar", "Keep a trace of its calls"},
    {"metrics run.trail", "Print all metrics as a table"},
    {"metrics run.trail --every 100ms --format csv", "Give them for each interval too"},
    {"metrics run.trail --metric size.appRun.value", "Print one bare value"},
    {"view run.trail --source-path src/main/java", "Explore a trace, down to its source lines"},
    {"view before.trail after.trail", "Show two traces side by side"},
    {"run --gate costs.tsv --update -- mvn test", "Write what each test costs"},
    {"run --gate costs.tsv -- mvn test", "Fail if a test has come to cost more"},
    {"attach \"$pid\" -o now.trail", "Dump the heap of a running JVM"},
    {"attach \"$pid\" --duration 30s --spec locks", "Record its contention for half a minute"},
    {"check run.trail", "Exit with 0 if the trace is whole and sound"},
    {"completion > ~/.startrail.bash", "Write a script for ~/.bashrc to source"},
    {"counts run.trail --by method --space app", "Count calls and bytecodes outside the JDK"},
    {"ctl \"$pid\" start", "Start tracing a JVM that has the agent option during=manual"},
    {"db add study.db h2.trail xalan.trail --tag gc=G1", "Add two runs, with a tag"},
    {"db compare study.db h2 xalan --metric 'polymorphism.*'", "Compare some of their metrics"},
    {"db list study.db --tag gc=G1", "List the runs with a tag"},
    {"db query study.db 'SELECT benchmark, value FROM measurements'", "Ask in SQL"},
    {"db remove study.db 7", "Remove the run with the id 7"},
    {"diff main.trail branch.trail --space app --threshold 0.5%", "Fail if a count has grown"},
    {"diff good.trail bad.trail --first", "Find where two runs part"},
    {"export callgrind run.trail -o callgrind.out", "Write costs by line for KCachegrind"},
    {"export collapsed run.trail -o run.folded", "Write the input of a flame graph"},
    {"export csv run.trail --event 'Method*' --from 2s --to 2.1s -o calls.csv",
     "List the calls of a tenth of a second"},
    {"export dot run.trail --max-nodes 50 -o calls.dot", "Draw the 50 costliest methods"},
    {"export gctrace run.trail -o run.gctrace", "Write allocations, pointer updates and deaths"},
    {"export hprof run.trail -o run.hprof", "Convert the last heap dump"},
    {"export lcov run.trail --sources src/main/java -o run.info", "Write line coverage"},
    {"export perfetto run.trail --from 1.5s --to 2s -o run.pftrace", "Write half a second"},
    {"export pprof run.trail -o run.pb.gz", "Write a profile"},
    {"export sqlite run.trail -o run.db", "Write the reports and metrics as tables"},
    {"gate costs.tsv run.trail --method 'com.example.Server.handle' --threshold 0.5%",
     "Hold the cost of a request to a baseline"},
    {"heap run.trail --limit 10", "Show the ten largest classes in the last dump"},
    {"heap run.trail --growth --by site --sort bytes", "Find the allocation sites of a leak"},
    {"info run.trail --all", "List all that went untraced"},
    {"manual > startrail.1", "Write a page for man -l"},
    {"operations 'triggers.*'", "List the triggers, with their options"},
    {"print run.trail --class 'com.example.*' -n 50", "Print the first records of a package"},
    {"print run.trail --at throw:java.io.IOException --before 20 --lines",
     "Show the lines that led to a throw"},
    {"render run.trail --layout layout.json -o report.html", "Draw a saved layout in batch"},
    {"report allocations run.trail", "List the sites that allocate most"},
    {"report cache run.trail --cache 32k:8:64 --cache 1m:16:64", "Count the misses of two levels"},
    {"report callers run.trail --method parse", "Show who calls a method, and what it calls"},
    {"report deaths run.trail --space app", "List how long the objects of each site live"},
    {"report each run.trail --tests", "List what each test costs"},
    {"report exceptions run.trail", "List the exceptions, with the place of the first of each"},
    {"report flat run.trail --by bytecodes", "Print a flat profile"},
    {"report lines run.trail -n 10", "List the ten hottest lines"},
    {"report lines run.trail --blame app --source-path src/main/java",
     "Charge the library's work to your own lines"},
    {"report locks run.trail", "List the most contended locks"},
    {"report methods run.trail --space app", "List the hottest methods outside the JDK"},
    {"report polymorphism run.trail --format csv", "List the polymorphic call sites"},
    {"script run.trail example:log_collections", "Run a shipped script over the heap's layouts"},
    {"spec metrics", "Print a preset in full"},
    {"spec --for 'polymorphism.*' > small.sj", "Write the smallest spec for some metrics"},
    {"stack run.trail --at com.example.Parser.parse#1000", "Show who made the 1,000th call"},
    {"tree run.trail --at 'com.example.Parser.parse#3'", "Show what one call called, in order"},
});

}  // namespace

std::vector<Example> ExamplesOf(std::string_view command) {
  // Those of the three commands that most people want.
  if (command.empty()) return {kExamples[0], kExamples[2], kExamples[5]};
  std::vector<Example> found;
  for (const Example& example : kExamples) {
    if (std::string_view(example.words).starts_with(std::string(command) + " ")) {
      found.push_back(example);
    }
  }
  return found;
}

std::string ExamplesText(std::string_view command) {
  std::string text = "Examples:";
  for (const auto& [words, purpose] : ExamplesOf(command)) {
    absl::StrAppend(&text, "\n  # ", purpose, "\n  startrail ", words);
  }
  return text;
}

}  // namespace startrail
