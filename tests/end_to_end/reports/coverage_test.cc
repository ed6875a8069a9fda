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

TEST(Coverage, IsWhatTheSourceSays) {
  const std::string trace = TraceProfiled();
  const std::string sources = SourcePath("tests/end_to_end/programs");
  std::map<std::string, std::string> lines = ReadLcov(Export("lcov", trace));
  const std::vector<std::string> source =
      absl::StrSplit(ReadFile(sources + "/Profiled.java"), '\n');
  int stated = 0;
  for (size_t i = 0; i < source.size(); ++i) {
    const size_t comment = source[i].find("// runs");
    if (comment == std::string::npos) continue;
    EXPECT_EQ(lines["Profiled.java:" + std::to_string(i + 1)], source[i].substr(comment + 3))
        << source[i];
    ++stated;
  }
  EXPECT_GT(stated, 20);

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
  const std::map<std::string, std::string> ours = ReadLcov(
      Export("lcov", TraceOnly(program, classes, "use bytecode;"), {"--classes", "classes"}));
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
