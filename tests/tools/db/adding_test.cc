// What `startrail db add` stores, and what it refuses.
#include <csignal>
#include <filesystem>
#include <list>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/tools/db/helpers.h"

namespace startrail {
namespace {

using testing::HasSubstr;

constexpr const char* kStarJValues =
    "app|size.run.value|8\n"
    "whole|data.floatDensity.value|2.0\n"
    "whole|memory.averageObjectSize.value|\n"
    "whole|size.hot.percentile|0.125\n"
    "whole|size.hot.value|40\n"
    "whole|size.run.value|5000000000\n";

std::string Values(int run) {
  return Sql("SELECT space, metric, value FROM results WHERE run = " + std::to_string(run) +
             " ORDER BY 1, 2");
}

std::string Bins(int run) {
  return Sql("SELECT space, metric, low, high, share FROM bins WHERE run = " + std::to_string(run) +
             " ORDER BY 1, 2, position");
}

TEST(DbAdd, StoresEveryMetricOfATraceAndTheSameOfItsXml) {
  const TracedRun run = TraceJava("Hello");
  const std::string xml = WriteScratchFile("hello.xml", run.Tool("metrics", {"--format", "xml"}));
  EXPECT_EQ(Db("add", {run.trace, xml, "--benchmark", "hello", "--tag", "gc=G1"}).out, "1\n2\n");
  EXPECT_EQ(Sql("SELECT run, benchmark, value FROM measurements "
                "WHERE metric = 'size.run.value' AND space = 'app'"),
            "1|hello|4\n2|hello|4\n");
  EXPECT_EQ(Sql("SELECT jvm LIKE '%VM%', command_line LIKE '% Hello' FROM runs"), "1|1\n0|1\n");
  EXPECT_EQ(Values(1), Values(2));
  EXPECT_EQ(Bins(1), Bins(2));

  const auto expected = nlohmann::json::parse(run.Tool("metrics", {"--format", "json"}))["spaces"];
  const auto stored = nlohmann::json::parse(
      Db("query", {"SELECT * FROM results WHERE run = 1", "--format", "json"}).out);
  size_t values = 0;
  for (const auto& space : expected) {
    for (const auto& value : space) values += value.is_array() ? 0 : 1;
  }
  EXPECT_EQ(stored.size(), values);
  for (const auto& row : stored) {
    EXPECT_EQ(row["value"], expected[std::string(row["space"])][std::string(row["metric"])]) << row;
  }
}

TEST(DbAdd, KeepsNoValueOrArgumentAndIsForItsOwnerOnly) {
  Argv inputs = {TraceJava("Hello", "spec=gc", {"-Dlogin=hunter2"}).trace};
  // As version 1 wrote them.
  for (const std::string line :
       {"/usr/bin/java -Xmx1g -Dlogin=hunter2 a.Main hunter2", "java -Dlogin=my hunter2 a.Main"}) {
    inputs.push_back(StarJFile(std::to_string(inputs.size()) + ".xml", "<benchmark>",
                               "<benchmark complete='true' name='" + line + "'>"));
  }
  ASSERT_EQ(Db("add", inputs).out, "1\n2\n3\n");
  EXPECT_THAT(Sql("SELECT command_line FROM runs"),
              testing::EndsWith("=... Hello\n"
                                "java -Xmx1g -Dlogin=... a.Main\n"
                                "java -Dlogin=...\n"));
  const std::string path = ScratchFolder() + "/study.db";
  EXPECT_EQ(ReadFile(path).find("hunter2"), std::string::npos);
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
}

TEST(DbAdd, NamesAPatternThatMatchesNothing) {
  const std::string spec = WriteScratchFile("typo.sj", "use calls; scope { include class Helo; }");
  const Outcome empty = Db("add", {TraceJava("Hello", "spec=" + spec).trace});
  ExpectFailure(empty, "did you mean 'Hello'");
  ExpectFailure(empty, "selected nothing; nothing is added");
  const Outcome added = Db("add", {TraceJava("Hello", "spec=calls").trace, "--library", "Helo"});
  EXPECT_EQ(added.out, "1\n");
  EXPECT_THAT(added.err, HasSubstr("matches no class; did you mean 'Hello'"));
}

TEST(DbAdd, MarksACutTraceAndKeepsWhyAMetricIsMissing) {
  const std::string whole = ReadFile(TraceJava("Hello", "spec=gc").trace);
  const Outcome added =
      Db("add", {WriteScratchFile("cut.trail", whole.substr(0, whole.size() - 30))});
  EXPECT_EQ(added.exit_code, 3);
  EXPECT_EQ(Sql("SELECT benchmark, complete, notes LIKE '%cut%' FROM runs"), "cut|0|1\n");
  EXPECT_EQ(Sql("SELECT count(*) FROM results WHERE metric = 'size.run.value'"), "0\n");
  EXPECT_EQ(Db("compare").exit_code, 3);
  ExpectFailure(Db("compare", {"--metric", "size.run"}), "needs event InstructionStart");
}

TEST(DbAdd, ThePartsOfATraceMakeOneRun) {
  RunProcess(JavaCommand("Hello", {AgentFlag("spec=calls,split=256k,out=hello.trail")}));
  EXPECT_EQ(Db("add", {"hello.0001.trail", "hello.0002.trail"}).out, "1\n");
  EXPECT_EQ(Sql("SELECT benchmark, value FROM measurements "
                "WHERE metric = 'base.methods.value' AND space = 'app'"),
            "hello|1\n");
}

TEST(DbAdd, ReadsStarJsXmlHoweverItWasSaved) {
  std::string utf16 = "\xff\xfe";
  for (const char c : StarJXml()) utf16 += {c, '\0'};
  const Argv files = {StarJFile("plain.xml"),
                      StarJFile("windows.xml", "\n", "\r\n"),
                      StarJFile("french.xml", ".", ","),
                      StarJFile("percent.xml", "0.12500", "12.5%"),
                      WriteScratchFile("utf16.xml", utf16),
                      WriteScratchFile("twice.xml", "Output first\n" + StarJXml() + StarJXml())};
  ASSERT_EQ(Db("add", files).out, "1\n2\n3\n4\n5\n6\n7\n");
  for (int run = 1; run <= 7; ++run) {
    EXPECT_EQ(Values(run), kStarJValues) << run;
    EXPECT_EQ(Bins(run),
              "app|polymorphism.receiverArity.bin|1|1|1.0\n"
              "whole|memory.objectSize.bin|16|16|0.75\n"
              "whole|memory.objectSize.bin|400||0.25\n");
  }
  EXPECT_THAT(Sql("SELECT benchmark, notes FROM runs WHERE id = 1"), HasSubstr("plain|from *J"));
}

TEST(DbAdd, KeepsMetricsAndSpacesThatItDoesNotKnow) {
  Db("add", {StarJFile("a.xml", "floatDensity", "mine"), StarJFile("b.xml", "0.900", "0.800"),
             StarJFile("c.xml", "static application", "interval 3")});
  EXPECT_THAT(Values(1), HasSubstr("whole|data.mine.value|2.0"));
  EXPECT_THAT(Values(2), HasSubstr("whole|size.hot.percentile@0.8|0.125"));
  EXPECT_THAT(Values(3), HasSubstr("interval 3/app|size.run.value|8"));
}

TEST(DbAdd, AddsNothingIfOneInputIsBad) {
  const std::string good = StarJFile("good.xml");
  const auto add = [&](const std::string& bad) { return Db("add", {good, bad}); };
  ExpectFailure(add("missing.trail"), "missing.trail: No such file");
  ExpectFailure(add(WriteScratchFile("notes", "Some notes\n")),
                "neither a Startrail trace nor XML");
  ExpectFailure(add(WriteScratchFile("x.xml", StarJXml().substr(0, 300))), "XML is malformed");
  ExpectFailure(add(WriteScratchFile("x.xml", "<benchmark/>")), "has no sample-space");
  ExpectFailure(add(StarJFile("x.xml", ">40<", ">4,000<")), "x.xml:24: '4,000' is not a whole");
  ExpectFailure(add(StarJFile("x.xml", "2.000", "NaN")), "x.xml:7: 'NaN' is not a number");
  ExpectFailure(add(StarJFile("x.xml", "\"hot\"", "\"run\"")), "size.run.value is given twice");
  ExpectFailure(Db("add", {good, "--tag", "=x"}), "has no name", 2);
  ExpectFailure(Db("add", {"-"}), "give --benchmark", 2);
  EXPECT_FALSE(std::filesystem::exists(ScratchFolder() + "/study.db"));
}

TEST(DbAdd, UndoesAllIfAWriteFails) {
  Db("add", {StarJFile("a.xml")});
  Sql("CREATE TRIGGER refuse BEFORE INSERT ON bins WHEN new.run = 3 "
      "BEGIN SELECT RAISE(FAIL, 'no room'); END");
  const std::string before = Sql(".dump");
  ExpectFailure(Db("add", {StarJFile("a.xml"), StarJFile("b.xml"), "--replace"}), "no room");
  EXPECT_EQ(Sql(".dump"), before);
}

TEST(DbAdd, AKilledWriterLeavesWhatWasThere) {
  Db("add", {StarJFile("a.xml")});
  const std::string path = ScratchFolder() + "/study.db";
  const uintmax_t size = std::filesystem::file_size(path);
  std::string many;
  for (const std::string one = StarJXml(); many.size() < 40'000'000;) many += one;
  Process writer(DbCommand("add", {WriteScratchFile("many.xml", many)}));
  // The file grows once the transaction no longer fits SQLite's cache.
  ASSERT_TRUE(writer.WaitUntil([&] { return std::filesystem::file_size(path) > size; }));
  writer.Signal(SIGKILL);
  ASSERT_EQ(writer.Wait().exit_code, 128 + SIGKILL);
  EXPECT_EQ(Db("query", {"SELECT count(*) AS n FROM runs", "--format", "tsv"}).out, "n\n1\n");
  EXPECT_EQ(Sql("PRAGMA integrity_check"), "ok\n");
}

TEST(DbAdd, ManyProcessesMakeAndFillOneFile) {
  const Argv files(20, StarJFile("a.xml"));
  std::list<Process> writers;
  for (int i = 0; i < 8; ++i) writers.emplace_back(DbCommand("add", files));
  std::set<std::string> id_lists;
  for (Process& writer : writers) {
    const Outcome outcome = writer.Wait();
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    id_lists.insert(outcome.out);
  }
  EXPECT_EQ(id_lists.size(), 8);
  EXPECT_EQ(Sql("SELECT count(DISTINCT run), count(*) FROM results"), "160|960\n");
}

TEST(DbAdd, ReplacesOnlyRunsWithTheSameLabels) {
  const std::string file = StarJFile("a.xml");
  Db("add", {file, "--tag", "gc=G1"});
  Db("add", {file, "--tag", "gc=Z"});
  Db("add", {file, "--tag", "gc=G1", "--jvm", "other"});
  EXPECT_EQ(Db("add", {file, "--tag", "gc=G1", "--replace"}).out, "4\n");
  EXPECT_EQ(Sql("SELECT DISTINCT run FROM results ORDER BY 1"), "2\n3\n4\n");
}

TEST(DbAdd, LeavesOtherFilesAndNewerSchemasAlone) {
  const std::string file = StarJFile("a.xml");
  const auto expect_refusal = [&](const std::string& cause) {
    const std::string path = ScratchFolder() + "/study.db";
    const std::string before = ReadFile(path);
    ExpectFailure(Db("add", {file}), cause);
    ExpectFailure(Db("list"), cause);
    EXPECT_EQ(ReadFile(path), before);
    std::filesystem::remove(path);
  };
  for (const std::string& text : {StarJXml(), std::string("x")}) {
    WriteScratchFile("study.db", text);
    expect_refusal("not a database");
  }
  Sql("CREATE TABLE mine (x)");
  expect_refusal("not one that startrail db made");
  Db("add", {file});
  Sql("PRAGMA user_version = 2");
  expect_refusal("has version 2, and this Startrail knows 1");
  ExpectFailure(Db("list"), "study.db: No such file");
}

}  // namespace
}  // namespace startrail
