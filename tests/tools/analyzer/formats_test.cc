// Reads what we write with parsers that are not ours.
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "gmock/gmock.h"
#include "tests/tools/analyzer/sample.h"
#include "tools/analyzer/escape.h"
#include "tools/analyzer/operations/metric_formats.h"

namespace startrail {
namespace {

using namespace std::string_literals;
using Json = nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

// Has 25 instructions, two receivers at one site, and no allocation or contention events.
std::string Written(const std::string& format) {
  TraceHeader header =
      Sample::HeaderFor("use bytecode; event InstructionStart { receiver_class: yes; }");
  header.command_line = {"java", "<a href=\"x\">&\0\x1b\xff"s};
  Sample trace(header);
  trace.Flow(Sample::kMain, trace.RunOfMain({trace.circle, trace.square}));
  std::ostringstream out;
  WriteMetrics(format, trace.Report(), out);
  return out.str();
}

TEST(MetricFormats, Json) {
  const Json json = Json::parse(Written("json"));
  EXPECT_EQ(json["complete"], true);
  const Json& app = json["spaces"]["app"];
  EXPECT_TRUE(app["base.instructions.value"].is_number_integer());
  EXPECT_EQ(app["polymorphism.invokeDensity.value"], 2000.0 / 19);
  EXPECT_EQ(app["polymorphism.receiverArity.bin"], Json::parse(R"([{"from": 1, "to": 1, "share": 0},
      {"from": 2, "to": 2, "share": 1}, {"from": 3, "to": null, "share": 0}])"));
  EXPECT_TRUE(json["spaces"]["lib"].at("polymorphism.targetCacheMissRate.value").is_null());
  EXPECT_FALSE(app.contains("base.bytes.value"));
  EXPECT_THAT(json["unavailable"]["base.bytes.value"], HasSubstr("needs event ObjectAlloc"));
  EXPECT_EQ(app.size() + json["unavailable"].size(), 46 + 31);
}

TEST(MetricFormats, Xml) {
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(Written("xml").c_str()));
  const auto text = [&](const std::string& path) {
    return pugi::xpath_query(("string(" + path + ")").c_str()).evaluate_string(document);
  };
  const auto metric = [](const std::string& space, const std::string& category,
                         const std::string& name) {
    return "/benchmark/sample-space[@name='"s +
           (space == "whole" ? "whole" : "static application") + "']/metric-space[@name='" + space +
           "']/metrics/category[@name='" + category + "']/metric[@name='" + name + "']";
  };
  EXPECT_EQ(text("/benchmark/@name"), R"(java <a href="x">&\u0000\u001b\xff)");
  EXPECT_EQ(text(metric("whole", "base", "instructions") + "/value[@type='long']"), "25");
  EXPECT_EQ(text(metric("whole", "data", "floatDensity") + "/value[@type='density']"), "80");
  const std::string hot = metric("lib", "size", "hot");
  EXPECT_EQ(text(hot + "[value=3]/percentile[@threshold=0.9][@type='percent']"), "1");
  const std::string bins = metric("app", "polymorphism", "receiverArity") + "/bins/bin";
  EXPECT_EQ(text(bins + "[@key_type='int'][@key=2]"), "1");
  EXPECT_EQ(text(bins + "[@key_type='range'][@low_key=3][@high_key='+Inf']"), "0");
  EXPECT_EQ(text(metric("lib", "polymorphism", "targetPolyDensity") + "/value"), "N/A");
  EXPECT_EQ(text("count(" + metric("whole", "base", "bytes") + ")"), "0");
  EXPECT_THAT(text("//unavailable[@name='base.bytes.value']"), HasSubstr("ObjectAlloc"));
}

TEST(MetricFormats, Csv) {
  const std::string csv = Written("csv");
  EXPECT_THAT(csv, testing::StartsWith("space,metric,from,to,value,unavailable,complete\n"));
  EXPECT_THAT(csv, HasSubstr("\napp,base.instructions.value,,,19,,true\n"));
  EXPECT_THAT(csv, HasSubstr("\napp,polymorphism.receiverArity.bin,3,,0,,true\n"));
  EXPECT_THAT(csv, HasSubstr("\nlib,polymorphism.targetPolyDensity.value,,,,,true\n"));
  EXPECT_THAT(csv, HasSubstr("\nwhole,base.bytes.value,,,,\"needs event ObjectAlloc"));
}

TEST(MetricFormats, Text) {
  const std::string text = Written("text");
  EXPECT_THAT(text, ContainsRegex("\nbase.instructions.value +25 +19 +6\n"));
  EXPECT_THAT(text, ContainsRegex("\n  2 +100.00% +100.00% +null\n"));
  EXPECT_THAT(text,
              ContainsRegex("\nunavailable, needs event ObjectAlloc[^\n]*\n  base.bytes.value\n"));
}

TEST(Escaping, KeepsEveryScriptAndNoControlCharacter) {
  EXPECT_EQ(EscapeText("Größe 跟踪 🚀 אב"), "Größe 跟踪 🚀 אב");
  EXPECT_EQ(EscapeText("a\0\t\n\r\\\x1b[2J\x7f"s), R"(a\u0000\t\n\r\\\u001b[2J\u007f)");
  // A one-character escape sequence, and a right-to-left override.
  EXPECT_EQ(EscapeText("\xc2\x9b\xe2\x80"s + "\xae"), R"(\u009b\u202e)");
  EXPECT_EQ(EscapeText("\xed\xa0\x80"), R"(\ud800)");
  EXPECT_EQ(EscapeText("\xc0\x80\xff\xe2\x82"), R"(\xc0\x80\xff\xe2\x82)");
}

TEST(Escaping, DefusesFormulas) {
  for (const std::string formula : {"=1+1", "+1", "-1", "@SUM(A1)", " =1"}) {
    EXPECT_EQ(EscapeCell(formula), "'" + formula);
  }
  EXPECT_EQ(EscapeCell("a=b"), "a=b");
  EXPECT_EQ(EscapeCsv("=a,\"b\""), R"("'=a,""b""")");
}

TEST(Escaping, GivesJsonThatReadsBackForEveryByte) {
  for (int byte = 0; byte < 256; ++byte) {
    const std::string text(1, static_cast<char>(byte));
    EXPECT_EQ(Json::parse(QuoteJson(text)), byte < 128 ? text : "\ufffd") << byte;
  }
}

}  // namespace
}  // namespace startrail
