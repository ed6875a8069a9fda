// A filter that matches nothing is named, with the nearest name, and fails its command.
#include "absl/strings/str_split.h"
#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

Outcome RunOn(const std::string& trace, const std::string& words) {
  Argv arguments = absl::StrSplit(words, ' ');
  arguments.insert(arguments.begin() + 2, trace);
  if (arguments[0] == "export") arguments.insert(arguments.end(), {"-o", "kept"});
  return Startrail(arguments);
}

TEST(Unmatched, FiltersOfReportsAndExports) {
  const std::string trace = TraceProfiled();
  const std::string kept = WriteScratchFile("kept", "as before");
  const std::string square = "did you mean 'Profiled$Square";
  std::vector<std::pair<std::string, std::string>> cases = {
      {"report callers --method Profiled.Square.area", square + ".area'"},
      {"report callers --method leaf --method heavi",
       "'heavi' matches no method that ran; did you mean 'heavy'"},
      {"report callers --method unused", "'unused' matches no method that ran"},
      {"report callers --merge class --method Profiled.Square", square + "'"},
      {"report flat --space app --library Profiled", "--space app matches no class"},
      {"export perfetto --thread mian", "did you mean 'main'"},
      {"export perfetto --from 1000s", "--from 1000s matches nothing"},
      {"export perfetto --min-duration 1000s", "--min-duration is longer"},
      {"export lcov --space lib", "no bytecode in lib"},
      {"export lcov --classes .", "--classes . holds no class file"},
      {"export csv --report flat --space lib", "--space lib matches no work"},
  };
  for (const std::string command : {"export csv ", "export sqlite "}) {
    cases.insert(cases.end(), {{command + "--class Profiled.Square", square + "'"},
                               {command + "--method Profiled.laef", "did you mean 'Profiled.leaf'"},
                               {command + "--thread main --thread mian", "did you mean 'main'"},
                               {command + "--from 999s --to 1000s", "--to 1000s matches nothing"}});
  }
  // The scope has only the application's classes.
  for (const std::string command :
       {"report methods", "report lines", "report flat", "report callers", "report allocations",
        "report polymorphism", "export dot", "export collapsed", "export pprof",
        "export perfetto"}) {
    cases.emplace_back(command + " --space lib", "--space lib matches no work");
  }
  for (const auto& [words, message] : cases) {
    SCOPED_TRACE(words);
    const Outcome outcome = RunOn(trace, words);
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(ReadFile(kept), "as before");
  }
  for (const std::string command : {"report flat", "export collapsed"}) {
    EXPECT_THAT(RunOn(trace, command + " --library Profiled.Square").err, HasSubstr(square));
  }
  // These are true zeros.
  EXPECT_EQ(RunOn(trace, "report locks --space app").exit_code, 0);
  EXPECT_EQ(RunOn(trace, "export csv --event MethodEntry --method unused").exit_code, 0);
  EXPECT_EQ(Startrail({"metrics", trace, "--enable", "reports.callers", "--set",
                       "reports.callers.method=heavi"})
                .exit_code,
            1);
}

TEST(Unmatched, FiltersOfDiffAndPatternsOfTheSpec) {
  const std::string trace = TraceProfiled();
  const Outcome space = Startrail({"diff", trace, trace, "--space", "lib"});
  EXPECT_EQ(space.exit_code, 1);
  EXPECT_THAT(space.err, HasSubstr("--space lib matches no work"));

  const auto guard = [&](const std::string& after, const std::string& library) {
    return Startrail({"diff", trace, after, "--threshold", "1000%", "--library", library});
  };
  const Outcome library = guard(trace, "Profiled.Square");
  EXPECT_EQ(library.exit_code, 1);
  EXPECT_THAT(library.err, HasSubstr("did you mean 'Profiled$Square"));
  EXPECT_EQ(guard(TraceOnly("DeepCalls 1", "DeepCalls"), "Profiled$Square").exit_code, 0);

  const Outcome scope = guard(TraceOnly("Profiled 10", "Profiled, Profiled.Square"), "java.");
  EXPECT_EQ(scope.exit_code, 1);
  EXPECT_THAT(scope.err, HasSubstr("did you mean 'Profiled$Square'"));
  EXPECT_THAT(scope.err, HasSubstr("has a pattern in its spec that matched nothing"));
}

}  // namespace
}  // namespace startrail
