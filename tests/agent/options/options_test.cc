#include "agent/options/options.h"

#include <string>
#include <utility>

#include "gtest/gtest.h"

namespace startrail {
namespace {

using enum Compression;

AgentOptions Parse(std::string_view text) {
  const absl::StatusOr<AgentOptions> options = ParseAgentOptions(text);
  EXPECT_TRUE(options.ok()) << options.status();
  return options.value_or(AgentOptions());
}

TEST(AgentOptions, DefaultToMetricsInAFileOfTheirOwn) {
  const AgentOptions options = Parse("");
  EXPECT_EQ(options.spec.Expand(), LoadSpec("metrics")->Expand());
  EXPECT_EQ(options.output.destination, "startrail-%p.trail");
  EXPECT_EQ(options.output.compression, kZstd);
  EXPECT_EQ(options.engine, Engine::kProbe);
  EXPECT_FALSE(options.output.drop_when_full);
  EXPECT_FALSE(options.heap_dump.at_exit);
  EXPECT_TRUE(options.heap_dump.with_values);
  EXPECT_FALSE(options.help);
}

TEST(AgentOptions, SetEverything) {
  const AgentOptions options =
      Parse(R"(Spec=GC, out=a b\,c=d.trail,split=64k,keep=3,compress=zstd:9,engine=step,drop,)"
            "heapdump=exit+oom+signal+gc:5,heapvalues=no,help,");
  EXPECT_FALSE(options.spec.Wants(RecordId::kMethodEntry));
  EXPECT_TRUE(options.spec.Has(RecordId::kObjectDump, "data"));
  EXPECT_EQ(options.output.destination, "a b,c=d.trail");
  EXPECT_EQ(options.output.split_bytes, 65536);
  EXPECT_EQ(options.output.keep_parts, 3);
  EXPECT_EQ(options.output.zstd_level, 9);
  EXPECT_TRUE(options.output.drop_when_full);
  EXPECT_EQ(options.engine, Engine::kStep);
  EXPECT_TRUE(options.heap_dump.at_exit && options.heap_dump.on_oom && options.heap_dump.on_signal);
  EXPECT_EQ(options.heap_dump.every_nth_gc, 5);
  EXPECT_FALSE(options.heap_dump.with_values);
  EXPECT_TRUE(options.help);
}

TEST(AgentOptions, TakeTheSpellingsOfStarJ) {
  const AgentOptions options = Parse("file=trace,specfile=calls,gzip=true,pipe=yes");
  EXPECT_EQ(options.output.destination, "trace");
  EXPECT_EQ(options.spec.Expand(), LoadSpec("calls")->Expand());
  EXPECT_EQ(options.output.compression, kGzip);
  EXPECT_TRUE(options.output.make_fifo);
  EXPECT_EQ(Parse("gzip=off").output.compression, kNone);
}

TEST(AgentOptions, EventsStandAloneOrAddToASpec) {
  const Spec alone = Parse("events=ObjectAlloc+gc*").spec;
  EXPECT_TRUE(alone.Has(RecordId::kObjectAlloc, "obj_id"));
  EXPECT_TRUE(alone.Wants(RecordId::kGcFinish));
  EXPECT_FALSE(alone.Wants(RecordId::kThreadStart));
  EXPECT_EQ(alone.warning, "");
  const Spec both = Parse("events=MonitorWait,spec=gc").spec;
  EXPECT_TRUE(both.Wants(RecordId::kMonitorWait) && both.Wants(RecordId::kThreadStart));
}

TEST(AgentOptions, ErrorsGiveTheColumnTheCauseAndTheNearestName) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"spec=gc,otu=x", "9: unknown option 'otu'; did you mean 'out'?"},
           {"spec=byetcode", "6: no preset or file is named 'byetcode'; did you mean 'bytecode'?"},
           {"events=GCStart+GCFinnish", "16: unknown event 'GCFinnish'; did you mean 'GCFinish'?"},
           {"engine=stpe", "8: unknown engine 'stpe'; did you mean 'step'?"},
           {"engine=x", "8: unknown engine 'x'; the nearest is 'step' of: probe, step"},
           {"compress=zip", "10: unknown compression 'zip'; did you mean 'gzip'?"},
           {"compress=gzip:9", "15: only zstd takes a level"},
           {"compress=zstd:23", "15: expected a zstd level from -7 to 22, found '23'"},
           {"heapdump=exit+gc", "15: unknown heap dump trigger 'gc'; did you mean 'gc:N'?"},
           {"heapdump=gc:0", "13: expected a whole number from 1, found '0'"},
           {"split=0", "7: '0' is not a size, such as 4096 or 64m"},
           {"split=-1k", "7: '-1k' is not a size, such as 4096 or 64m"},
           {"split=99999999t", "7: '99999999t' is not a size, such as 4096 or 64m"},
           {"gzip=ture", "6: 'ture' is neither yes nor no; did you mean 'true'?"},
           {"out=", "1: 'out' needs a value, as in out=PLACE"},
           {"out=a,file=b", "7: 'file' repeats the option 'out'"},
           {"keep=2", "1: keep= needs split="},
           {"out=fd:3,split=1m", "10: split= needs out= to be a file"},
           {"out=fd:3,pipe=yes", "10: pipe= needs out= to be a path"},
           {"listen=", "1: 'listen' needs a value, as in listen=ADDRESS"},
           {"listen=yes", "8: cannot listen on 'yes': expected unix:PATH, or tcp:PORT"},
           {"listen=tcp:0.0.0.0:9000",
            "8: cannot listen on 'tcp:0.0.0.0:9000': the host must be"}}) {
    const std::string expected = "options:1:" + std::string(message);
    const std::string actual(ParseAgentOptions(text).status().message());
    EXPECT_EQ(actual.substr(0, expected.size()), expected);
  }
}

TEST(AgentHelp, ListsOptionsPresetsAndEvents) {
  const std::string help = AgentHelp();
  for (const char* part :
       {"split=SIZE", "heapvalues=BOOL", "lifetimes", "InstructionStart", "num_instance_fields"}) {
    EXPECT_NE(help.find(part), std::string::npos) << part;
  }
}

}  // namespace
}  // namespace startrail
