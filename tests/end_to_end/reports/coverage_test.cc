#include <iostream>
#include <set>

#include "absl/strings/str_split.h"
#include "tests/end_to_end/reports/support.h"

namespace startrail {
namespace {

// For each "PATH:LINE" of an lcov file: its count, and then those of its branches.
std::map<std::string, std::string> ReadLcov(const std::string& path) {
  std::map<std::string, std::string> lines;
  std::string file;
  for (const std::string& line : LinesOf(ReadFile(path))) {
    const std::vector<std::string> parts = absl::StrSplit(line, absl::ByAnyChar(":,"));
    if (parts[0] == "SF") file = parts[1] + ":";
    if (parts[0] == "BRDA") lines[file + parts[1]] += " " + parts[4];
    if (parts[0] != "DA") continue;
    std::string& facts = lines[file + parts[1]];
    facts.insert(0, "runs " + parts[2] + (facts.empty() ? "" : " ways"));
  }
  return lines;
}

// Gives how many lines of the program state their counts in a comment.
int ExpectWhatTheCommentsSay(const std::string& lcov, const std::string& file) {
  std::map<std::string, std::string> lines = ReadLcov(lcov);
  const std::vector<std::string> source =
      absl::StrSplit(ReadFile(SourcePath("tests/end_to_end/programs/" + file)), '\n');
  int stated = 0;
  for (size_t i = 0; i < source.size(); ++i) {
    const size_t comment = source[i].find("// runs");
    if (comment == std::string::npos) continue;
    EXPECT_EQ(lines[file + ":" + std::to_string(i + 1)], source[i].substr(comment + 3))
        << source[i];
    ++stated;
  }
  return stated;
}

// What lcov 2.3 checks of each file, for a machine that has an older one.
void ExpectConsistent(const std::string& path) {
  const std::vector<std::string> files = absl::StrSplit(ReadFile(path), "end_of_record\n");
  for (const std::string& text : files) {
    std::map<std::string, int> starts;
    std::map<int, bool> called, ran, taken;  // by line
    std::set<int> methods;
    for (const std::string& line : LinesOf(text)) {
      const std::vector<std::string> parts = absl::StrSplit(line, absl::ByAnyChar(":,"));
      if (parts[0] == "FN") starts[parts[2]] = std::stoi(parts[1]);
      if (parts[0] == "FN" && parts[2].find(".lambda$") == std::string::npos)
        methods.insert(starts[parts[2]]);
      if (parts[0] == "FNDA") called[starts.at(parts[2])] |= parts[1] != "0";
      if (parts[0] == "DA") ran[std::stoi(parts[1])] = parts[2] != "0";
      if (parts[0] == "BRDA") taken[std::stoi(parts[1])] |= parts[4] != "0" && parts[4] != "-";
    }
    for (const auto& [line, any] : taken) EXPECT_EQ(any, ran.at(line)) << line << " of " << text;
    std::map<int, bool> any_line_ran;  // by the start of the method that lcov takes it for
    for (const auto& [line, hit] : ran) {
      const auto next = methods.upper_bound(line);
      if (next != methods.begin()) any_line_ran[*std::prev(next)] |= hit;
    }
    for (const int start : methods)
      EXPECT_EQ(called[start], any_line_ran[start]) << start << " of " << text;
  }
}

TEST(Coverage, UnusedCodeAmongUsedLinesSuitsLcov2) {
  const Outcome outcome =
      Startrail({"export", "lcov", TraceOnly("UnusedCode", "UnusedCode*"), "-o", "-"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("without those branches: 2, such as UnusedCode.java:18"));
  const std::string lcov = WriteScratchFile("unused.info", outcome.out);
  EXPECT_EQ(ExpectWhatTheCommentsSay(lcov, "UnusedCode.java"), 8);
  ExpectConsistent(lcov);
  EXPECT_THAT(outcome.out, HasSubstr("FNDA:0,UnusedCode$1.run()V\n"));
  EXPECT_THAT(outcome.out, HasSubstr("FNDA:0,UnusedCode.neverCalled()V\n"));
  // Two lambdas, run and neverCalled are missed; two constructors, main and fail are not.
  EXPECT_THAT(outcome.out, HasSubstr("FNF:8\nFNH:4\n"));

  const std::string window = Export(
      "lcov", TraceProfiled(10, "use bytecode; window { start: call 3 of Profiled.classify; }"));
  ExpectConsistent(window);
  EXPECT_THAT(ReadFile(window), HasSubstr("FNDA:1,Profiled.main("));
}

TEST(Coverage, IsWhatTheSourceSays) {
  const std::string trace = TraceProfiled();
  const std::string sources = SourcePath("tests/end_to_end/programs");
  EXPECT_GT(ExpectWhatTheCommentsSay(Export("lcov", trace), "Profiled.java"), 20);

  const std::string complete =
      Export("lcov", trace, {"--sources", sources, "--classes", BuildPath("java/programs")});
  EXPECT_THAT(ReadFile(complete), HasSubstr("FNDA:11,Profiled.leaf(I)I\n"));
  EXPECT_THAT(ReadFile(complete), HasSubstr("FNDA:0,Profiled$NeverLoaded.help()V\n"));
  const Outcome genhtml = RunProcess({"genhtml", "--branch-coverage", "-o", "html",
                                      Export("lcov", trace, {"--sources", sources})});
  EXPECT_EQ(genhtml.exit_code, 0);
  EXPECT_EQ(genhtml.err, "");
  // Ten conditions and switches. Missed are both ways in unused(), and one in main().
  EXPECT_THAT(genhtml.out, HasSubstr("(18 of 21 branches)"));
  EXPECT_THAT(ReadFile(ScratchFolder() + "/html/index.html"), HasSubstr("programs"));

  const Outcome elsewhere = Startrail({"export", "lcov", trace, "-o", "-", "--sources", "."});
  EXPECT_EQ(elsewhere.exit_code, 1);
  EXPECT_THAT(elsewhere.err, HasSubstr("none of the source files, such as Profiled.java"));
}

// Runs the program under JaCoCo, and gives what JacocoLines says of each line.
std::map<std::string, std::set<std::string>> JacocoFacts(const std::string& program,
                                                         const std::string& classes) {
  const std::string quick = "-XX:TieredStopAtLevel=1";
  OutputOf(JavaCommand(
      program, {quick, "-javaagent:" + BuildPath("java/jacocoagent.jar=includes=") + classes}));
  const std::string libraries = JAR_DIR "/org.jacoco.core.jar:" JAR_DIR "/asm-all.jar";
  std::map<std::string, std::set<std::string>> facts;
  for (const std::string& line : LinesOf(OutputOf(
           {JdkTool("java"), quick, "-cp", libraries,
            SourcePath("tests/end_to_end/reports/JacocoLines.java"), "jacoco.exec", "classes"}))) {
    facts[line.substr(0, line.find(' '))].insert(line.substr(line.find(' ') + 1));
  }
  return facts;
}

// docs/exports.md explains each kind of difference.
TEST(Coverage, DiffersFromJacocoOnlyWhereThatHidesLines) {
  const std::string program = "Workload xalan 1 1";
  const std::string jar = JAR_DIR "/xalan2.jar";
  const std::string classes = "org.apache.xpath.*";
  OutputOf({"sh", "-c", R"(mkdir classes && cd classes && "$0" xf "$1" org/apache/xpath)",
            JdkTool("jar"), jar});
  const std::string lcov =
      Export("lcov", TraceOnly(program, classes, "use bytecode;"), {"--classes", "classes"});
  ExpectConsistent(lcov);
  const std::map<std::string, std::string> ours = ReadLcov(lcov);
  std::map<std::string, std::set<std::string>> theirs = JacocoFacts(program, classes);

  std::map<std::string, int> kinds;
  for (const auto& [line, counts] : ours) {
    std::set<std::string>& facts = theirs[line];
    const std::string verdict = counts.starts_with("runs 0") ? "missed" : "covered";
    if (facts.contains("covered") || facts.contains("missed")) {
      EXPECT_TRUE(facts.contains(verdict)) << line << " " << counts;
      ++kinds[verdict];
    } else {
      ASSERT_EQ(facts.size(), 1) << "JaCoCo has no reason to hide " << line;
      ++kinds[*facts.begin()];
    }
  }
  for (const auto& [line, facts] : theirs) {
    EXPECT_TRUE(ours.contains(line) || !(facts.contains("covered") || facts.contains("missed")))
        << line;
  }
  EXPECT_GT(kinds["covered"], 1000);
  std::cout << testing::PrintToString(kinds) << '\n';
}

}  // namespace
}  // namespace startrail
