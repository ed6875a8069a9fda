// startrail db list, compare, remove and query.
#include <chrono>
#include <nlohmann/json.hpp>

#include "tests/tools/db/helpers.h"
#include "tools/db/database.h"

namespace startrail {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class DbAsk : public testing::Test {
 protected:
  void SetUp() override {
    Db("add", {StarJFile("jess.xml"), "--jvm", "Temurin 17", "--tag", "gc=G1", "--tag", "warm"});
    Db("add", {StarJFile("jess.xml", ">40<", ">50<"), "--jvm", "Temurin 21", "--tag", "gc=ZGC"});
    Db("add", {StarJFile("jack.xml", "low_key=\"16\"", "low_key=\"9\""), "--jvm", "Temurin 21"});
  }

  static std::string Listed(Argv arguments) {
    arguments.insert(arguments.end(), {"--format", "json"});
    std::string ids;
    for (const auto& run : nlohmann::json::parse(Db("list", arguments).out))
      ids += run["id"].dump();
    return ids;
  }
};

TEST_F(DbAsk, ListsTheRunsThatArePicked) {
  EXPECT_THAT(Db("list").out, ContainsRegex(" 1  jess +Temurin 17  gc=G1 warm  20.*Z  yes\n"));
  EXPECT_EQ(Listed({}), "123");
  EXPECT_EQ(Listed({"3", "je*"}), "312");
  EXPECT_EQ(Listed({"--jvm", "21"}), "23");
  EXPECT_EQ(Listed({"--tag", "gc"}), "12");
  EXPECT_EQ(Listed({"--tag", "gc=Z*", "--tag", "warm"}), "");
  ExpectFailure(Db("list", {"jesss"}), "did you mean 'jess'");
  ExpectFailure(Db("list", {"9"}), "no run 9");
}

TEST_F(DbAsk, SaysWhichFilterMatchesNothing) {
  const std::vector<std::pair<Argv, std::string>> cases = {
      {{"--jvm", "Temurn 17"}, "no run's JVM matches 'Temurn 17'; did you mean 'Temurin 17'"},
      {{"--tag", "wram"}, "no run has the tag 'wram'; did you mean 'warm'"},
      {{"--tag", "gc=ZCG"}, "no run's tag 'gc' matches 'ZCG'; did you mean 'ZGC'"},
      {{"--tag", "warm", "--jvm", "21"}, "no run has that JVM and those tags together"}};
  for (auto [filter, message] : cases) {
    const Outcome listed = Db("list", filter);
    EXPECT_EQ(listed.exit_code, 0);
    EXPECT_THAT(listed.err, HasSubstr(message));
    ExpectFailure(Db("compare", filter), message);
    filter.emplace_back("jess");
    ExpectFailure(Db("remove", filter), "of 'jess', " + message);
  }
}

TEST_F(DbAsk, ComparesWithTheFirstRun) {
  const std::string text = Db("compare", {"jess"}).out;
  EXPECT_THAT(text, ContainsRegex("size.hot.value +40 +50 +\\+25.00%\n"));
  EXPECT_THAT(text, ContainsRegex("size.hot.percentile +12.50% +12.50% +=\n"));
  EXPECT_EQ(Db("compare", {"2", "3", "--metric", "size.hot.value", "--metric", "memory.*",
                           "--metric", "size.appRun", "--format", "csv"})
                .out,
            "space,metric,bin,run_2,run_3,ratio_3\n"
            "whole,memory.averageObjectSize.value,,,,\n"
            "whole,memory.objectSize.bin,16,0.75,0.75,1\n"
            "whole,memory.objectSize.bin,400 or more,0.25,0.25,1\n"
            "whole,size.hot.value,,50,40,0.8\n"
            "app,size.run.value,,8,8,1\n");
  ExpectFailure(Db("compare", {"--metric", "size.rnu.value"}), "did you mean 'size.run.value'");
  ExpectFailure(Db("compare", {"--space", "ap"}), "no space 'ap'");
}

TEST_F(DbAsk, RemovesAllOrNothingAndNeverReusesAnId) {
  ExpectFailure(Db("remove", {"1", "9"}), "no run 9");
  EXPECT_EQ(Db("remove").exit_code, 2);
  EXPECT_EQ(Db("remove", {"1", "jack"}).out, "1\n3\n");
  EXPECT_EQ(Sql("SELECT run FROM results UNION SELECT run FROM bins UNION SELECT run FROM tags"),
            "2\n");
  EXPECT_EQ(Db("add", {StarJFile("jack.xml")}).out, "4\n");
}

TEST_F(DbAsk, AnswersQueriesThatOnlyRead) {
  const std::string hot =
      "SELECT jvm, value FROM measurements WHERE benchmark = ? AND metric = ? ORDER BY run;";
  EXPECT_EQ(Db("query", {hot, "--param", "jess", "--param", "size.hot.value"}).out,
            "jvm         value\nTemurin 17     40\nTemurin 21     50\n");
  EXPECT_EQ(Db("query", {"SELECT value FROM json_each('[7]')"}).out, "value\n    7\n");
  const std::string before = Sql(".dump");
  for (const char* sql : {"DELETE FROM runs", "DROP VIEW measurements", "PRAGMA user_version = 5",
                          "ATTACH 'other.db' AS other", "VACUUM INTO 'other.db'", "BEGIN",
                          "SELECT 1; DELETE FROM runs"}) {
    ExpectFailure(Db("query", {sql}), "may only read");
  }
  EXPECT_EQ(Sql(".dump"), before);
  ExpectFailure(Db("query", {"SELECT colour FROM runs"}), "no such column: colour");
  ExpectFailure(Db("query", {"SELECT ?"}), "parameters: it takes 1, and got 0");
}

TEST_F(DbAsk, AnEndlessQueryEndsWithItsReaderOrItsTime) {
  const std::string endless =
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
  const Outcome piped =
      RunProcess({"bash", "-o", "pipefail", "-c", R"("$0" db query study.db "$1" | head -n 2)",
                  StartrailCommand({})[0], endless});
  EXPECT_EQ(piped.exit_code, 0);
  EXPECT_EQ(piped.out, "   i\n   1\n");

  auto database = db::Database::Open(ScratchFolder() + "/study.db", db::Access::kRead);
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      database->Ask({.sql = endless, .time_limit = std::chrono::milliseconds(20)})));
  EXPECT_EQ(database->List()->size(), 3);
}

TEST(DbNames, LabelsStayText) {
  const std::string name = "=1+1'); DROP TABLE runs; --\x1b[2J,\"c\"\\d\te\nf %s \xf0\x9f\x9a\x80";
  ASSERT_EQ(Db("add", {StarJFile("a.xml"), "--benchmark", name, "--jvm", "lone\xed\xa0\x80 \xff",
                       "--tag", "t=" + name})
                .out,
            "1\n");
  EXPECT_EQ(Sql("SELECT benchmark, jvm FROM runs"), name + "|lone\ufffd \ufffd\n");
  const auto listed = nlohmann::json::parse(Db("list", {name, "--format", "json"}).out);
  EXPECT_EQ(listed[0]["benchmark"], name);
  EXPECT_EQ(listed[0]["tags"], "t=" + name);
  EXPECT_EQ(Db("query", {"SELECT benchmark FROM runs", "--format", "csv"}).out,
            R"(benchmark
"'=1+1'); DROP TABLE runs; --\u001b[2J,""c""\\d\te\nf %s )"
            "\xf0\x9f\x9a\x80\"\n");
  EXPECT_THAT(Db("compare").out, testing::Not(HasSubstr("\x1b")));
}

TEST(DbNames, ThoseOfTheProgramStayText) {
  const std::string flag = "-Xbootclasspath/a:<a&b>\"c\"\\d\te";
  const TracedRun run = TraceJava("AwkwardNames", "spec=bytecode", {flag});
  ASSERT_EQ(Db("add", {run.trace}).exit_code, 0);
  EXPECT_THAT(Sql("SELECT command_line FROM runs"), HasSubstr(flag));
  const std::string threads = Sql("SELECT name FROM bins WHERE metric = 'threads.share.bin'");
  for (const char* name : {"\n\U0001d54f\U0001f680", "\nlone\ufffd", "\nnul\ufffdinside",
                           "\na b,\"c\"\\d\te\nf", "\n%s%n*?#=:(x)"}) {
    EXPECT_THAT("\n" + threads, HasSubstr(name));
  }
  EXPECT_THAT(Db("compare", {"--metric", "threads.share"}).out, HasSubstr(R"(a b,"c"\\d\te\nf)"));
}

}  // namespace
}  // namespace startrail
