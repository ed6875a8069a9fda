#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "proto/container/messages.h"
#include "proto/container/packet_writer.h"
#include "proto/container/part_names.h"
#include "tests/proto/sample_trace.h"

namespace startrail {
namespace {

using Strings = std::vector<std::string>;

class FormatTest : public testing::Test {
 protected:
  TraceContents Read(const std::string& bytes) {
    WriteBytes(path_, bytes);
    return ReadContents(path_);
  }

  // The standard output of a command that has the bytes as its standard input.
  std::string Filter(const std::string& bytes, const std::string& command) {
    WriteBytes(folder_ / "in", bytes);
    const std::string line = "(" + command + ") <" + folder_ / "in" + " >" + folder_ / "out";
    EXPECT_EQ(std::system(line.c_str()), 0) << line;
    return ReadBytes(folder_ / "out");
  }

  ScratchFolder folder_;
  std::string path_ = folder_ / "run.trail";
};

TEST_F(FormatTest, EverythingComesBackAsWritten) {
  for (const Compression compression : kCompressions) {
    TraceHeader header;
    header.command_line = {"java", "not UTF-8: \xff"};
    header.schema = FullSchema();
    StringSink sink;
    TraceWriter writer(sink, header, compression);
    const RecordEncoder encoder(header.schema);
    EntryList entries;
    encoder.Add(entries, 0, RecordId::kThreadEnd, {5});
    entries.AddWord(1, 77);
    encoder.Add(entries, 2, RecordId::kMonitorWait, {1, uint64_t{1} << 40, 3, -9});
    writer.WriteChunk(ThreadId{4}, 10, std::array<uint32_t, 3>{1, 2, 3}, entries);
    writer.WriteCheckpoint({ThreadId{4}, {{{MethodId{8}, 9, true}}, 11, 12}});
    TraceFooter footer;
    footer.counted["GCStart"] = std::numeric_limits<uint64_t>::max();
    writer.Finish(footer);

    TraceContents trace = Read(sink.bytes());
    ASSERT_TRUE(trace.whole()) << trace.problems;
    EXPECT_EQ(trace.summary.compression, compression);
    EXPECT_EQ(trace.summary.stored_bytes, sink.bytes().size());
    EXPECT_EQ(trace.header.command_line, header.command_line);
    EXPECT_EQ(trace.header.schema.Find("Method")->fields[1].entity, "Class");
    EXPECT_EQ(trace.threads[4].words, (std::vector<uint32_t>{1, 77, 2, 3}));
    EXPECT_EQ(trace.threads[4].records,
              (Strings{"0:ThreadEnd(5)", "3:MonitorWait(1,1099511627776,3,-9)"}));
    ASSERT_EQ(trace.checkpoints.size(), 1);
    const FlowDecoder::State& state = trace.checkpoints[0].state;
    ASSERT_EQ(state.stack.size(), 1);
    EXPECT_TRUE(state.stack[0].method == MethodId{8} && state.stack[0].last == 9 &&
                state.stack[0].reached && state.awaiting_operands == 11 &&
                state.first_operand == 12);
    EXPECT_EQ(trace.summary.footer.value().counted, footer.counted);
    EXPECT_EQ(trace.summary.footer.value().words, 3);
  }
}

TEST_F(FormatTest, UnselectedFieldsAndEventsAreLeftOut) {
  Schema schema{{CatalogueEntry(RecordId::kMonitorWait)}};
  std::erase_if(schema.types[0].fields, [](const Field& f) { return f.name != "class_id"; });
  EntryList entries;
  RecordEncoder(schema).Add(entries, 0, RecordId::kMonitorWait, {1, 2, 3, 4});
  RecordEncoder(schema).Add(entries, 0, RecordId::kGcStart, {1});
  EXPECT_EQ(entries.bytes(), (std::string{0, static_cast<char>(RecordId::kMonitorWait), 3}));
}

TEST_F(FormatTest, StandardToolsDecodeIt) {
  const std::string protoc =
      " | " PROTOC " --decode=startrail.Trace -I" PROTO_FOLDER " " PROTO_FOLDER "/trace.proto";
  for (const auto& [compression, tool] : {std::pair{Compression::kZstd, "zstd -dc"},
                                          {Compression::kGzip, "gzip -dc"},
                                          {Compression::kNone, "cat"}}) {
    const std::string text = Filter(SampleTrace(compression, 3, 20'000), tool + protoc);
    EXPECT_TRUE(Contains(text, "jvm: \"a test\"")) << tool;
    EXPECT_TRUE(Contains(text, "thread: 3\n    time: 3\n")) << tool;
    EXPECT_TRUE(Contains(text, "words: 60000\n")) << tool;
  }
}

TEST_F(FormatTest, RecompressedTraceIsWhole) {
  const std::string original = SampleTrace(Compression::kZstd, 5, 20'000);
  for (const char* tool : {"zstd -dc", "zstd -dc | zstd -9", "zstd -dc | gzip"}) {
    TraceContents trace = Read(Filter(original, tool));
    EXPECT_TRUE(trace.whole()) << tool << ": " << trace.problems;
    EXPECT_EQ(trace.threads[5].words, SampleWords(5, 20'000));
  }
}

TEST_F(FormatTest, NewerVersionIsRefusedByName) {
  TraceHeader header;
  header.version = kFormatVersion + 1;
  const TraceContents trace = Read(SampleTrace(Compression::kZstd, 1, 1, header));
  EXPECT_TRUE(absl::IsUnimplemented(trace.status));
  EXPECT_TRUE(Contains(trace.problems, "format version 3")) << trace.problems;
}

TEST_F(FormatTest, OtherFilesAreNoTraces) {
  const std::string text(1000, 'x');
  for (const std::string& bytes :
       {text, std::string("hi"), Filter(text, "gzip"), Filter(text, "zstd")}) {
    EXPECT_EQ(Read(bytes).problems, path_ + " is not a Startrail trace");
  }
  EXPECT_EQ(ReadContents("/dev/zero").problems, "/dev/zero is not a Startrail trace");
  EXPECT_TRUE(Contains(ReadContents(folder_ / "none").problems, "No such file"));
  EXPECT_TRUE(Contains(ReadContents(folder_ / "").problems, "Is a directory"));
}

TEST_F(FormatTest, SoundPacketsWithNonsenseInsideAreDamage) {
  std::mt19937 random(1);
  TraceHeader header;
  header.schema = FullSchema();
  int damaged = 0;
  for (int round = 0; round < 200; ++round) {
    StringSink sink;
    PacketWriter packets(sink, 1, PacketKind::kChunks, Compression::kNone, {});
    packets.WritePacket(EncodeHeader(header, 0));
    std::string noise(1 + random() % 20, 0);
    for (char& byte : noise) byte = static_cast<char>(random() % (round % 2 == 0 ? 256 : 30));
    if (round % 4 == 1) {
      packets.WriteChunk({ThreadId{1}, 0, noise, {}});
    } else {
      packets.WritePacket(static_cast<char>((6 + random() % 6) << 3 | 2) + noise);
    }
    packets.WriteChunk({ThreadId{2}, 0, {}, "word"});
    packets.WritePacket(EncodeFooter(TraceFooter()));
    TraceContents trace = Read(sink.bytes());
    if (trace.whole()) continue;
    ++damaged;
    EXPECT_EQ(trace.threads[2].words.size(), 1) << trace.problems;
  }
  EXPECT_GT(damaged, 180);
}

TEST(EntryDecoderTest, ValuesCountFromTheLastOfTheirMethod) {
  const RecordType& type = CatalogueEntry(RecordId::kMethodArguments);
  const std::string text(200, 't');
  const std::vector<std::pair<uint64_t, std::vector<JavaValue>>> calls = {
      {1, {{'I', 1000}, {'J', INT64_MIN}}},
      {2, {{'I', 7}}},
      {1, {{'I', 1001}, {'J', INT64_MAX}, {.kind = 'T', .number = 200, .text = text}}}};
  EntryList general;
  EntryList fast;
  std::vector<std::string> plain;
  for (const auto& [method, values] : calls) {
    std::array<char, 3 * JavaValue::kMaxBytes> bytes{};
    char* end = bytes.data();
    for (const JavaValue& value : values) end = PutJavaValue(end, value);
    general.AddRecord(0, type, std::array<Value, 2>{method, plain.emplace_back(bytes.data(), end)});
    fast.AddValues(0, RecordId::kMethodArguments, method, values.size(),
                   [next = values.begin()](char* out, uint64_t& base) mutable {
                     const JavaValue& value = *next++;
                     return PutJavaValue(out, value, std::exchange(base, value.number));
                   });
  }
  EXPECT_EQ(fast.bytes(), general.bytes());
  // One more, and with the wrap one less.
  EXPECT_NE(fast.bytes().find("I\2J\1T"), std::string_view::npos);

  const Schema schema{{type}};
  EntryDecoder decoder(schema);
  ASSERT_TRUE(decoder.Decode(fast.bytes(), 0).ok());
  ASSERT_EQ(decoder.entries().size(), plain.size());
  for (size_t i = 0; i < plain.size(); ++i)
    EXPECT_EQ(decoder.entries()[i].record.values[1].bytes, plain[i]);
}

TEST(EntryDecoderTest, RelativeFieldsCountFromTheLastOfTheirRole) {
  const Field time{"time", FieldType::kUnsigned, FieldRole::kTime, {}, true};
  const Field place{"place", FieldType::kUnsigned, FieldRole::kCoordinate, {}, true};
  const Schema schema{{{1, "Visit", RecordKind::kEvent, {time, place}},
                       {2, "Tick", RecordKind::kEvent, {time, {"plain"}}}}};
  const std::vector<std::array<Value, 2>> records = {{10, 3}, {12, 9}, {11, UINT64_MAX}};
  EntryList entries;
  entries.AddRecord(0, schema.types[0], std::array<Value, 2>{500, 500});
  entries.Clear();
  for (size_t i = 0; i < records.size(); ++i) entries.AddRecord(0, schema.types[i % 2], records[i]);
  // Zigzag doubles a difference, and takes one off a negative one's.
  EXPECT_EQ(entries.bytes(), (std::string{0, 1, 20, 6, 0, 2, 4, 9, 0, 1, 1, 7}));

  EntryDecoder decoder(schema);
  for (int chunk = 0; chunk < 2; ++chunk) {
    ASSERT_TRUE(decoder.Decode(entries.bytes(), 0).ok());
    ASSERT_EQ(decoder.entries().size(), records.size());
    for (size_t i = 0; i < records.size(); ++i) {
      EXPECT_EQ(decoder.entries()[i].record.values[0].number, records[i][0].number);
      EXPECT_EQ(decoder.entries()[i].record.values[1].number, records[i][1].number);
    }
  }
}

TEST(EntryDecoderTest, ARowOfNumbersIsStoredAsAnyRecord) {
  Schema schema{{Catalogue().begin(), Catalogue().end()}};
  for (RecordType& type : schema.types) {
    for (Field& field : type.fields) field.relative = field.name == "time";
    std::erase_if(type.fields, [](const Field& field) { return field.name == "class_id"; });
  }
  const RecordEncoder encoder(schema);
  EntryList general;
  EntryList quick;
  for (const uint64_t n : {uint64_t{900}, uint64_t{3}, UINT64_MAX, uint64_t{1} << 40}) {
    const size_t position = 100 * general.count();
    encoder.Add(general, position, RecordId::kMonitorWait, {n, n + 1, 7, 0 - n});
    encoder.AddNumbers(quick, position, RecordId::kMonitorWait, {n, n + 1, 7, 0 - n});
  }
  EXPECT_EQ(quick.count(), 4);
  EXPECT_EQ(quick.bytes(), general.bytes());
}

TEST(EntryDecoderTest, RecordOfManyLongNumbersComesBack) {
  Schema schema{{{1, "Wide", RecordKind::kEvent, std::vector<Field>(40)}}};
  std::vector<Value> values;
  for (uint64_t i = 0; i < 40; ++i) values.emplace_back(UINT64_MAX >> i);
  EntryList entries;
  entries.AddRecord(0, schema.types[0], values);
  EntryDecoder decoder(schema);
  ASSERT_TRUE(decoder.Decode(entries.bytes(), 0).ok());
  for (uint64_t i = 0; i < 40; ++i) {
    EXPECT_EQ(decoder.entries()[0].record.values[i].number, UINT64_MAX >> i);
  }
}

TEST(EntryDecoderTest, RefusesAChunkOverTheLimit) {
  EntryList entries;
  for (size_t i = 0; i <= EntryDecoder::kMaxItems; ++i) entries.AddWord(0, 1);
  const Schema schema;
  const absl::Status status = EntryDecoder(schema).Decode(entries.bytes(), 0);
  EXPECT_TRUE(Contains(std::string(status.message()), "over the limit"));
}

TEST(PartNamesTest, NumberGoesBeforeTheExtension) {
  for (const auto& [trace, part] : {std::pair{"run.trail", "run.0012.trail"},
                                    {"a.b/run", "a.b/run.0012"},
                                    {"run.4711", "run.4711.0012"},
                                    {"d/.hidden", "d/.hidden.0012"},
                                    {"run.trail.gz", "run.trail.0012.gz"}}) {
    EXPECT_EQ(PartPath(trace, 12), part);
    EXPECT_EQ(ParsePartPath(part).value().trace_path, trace);
  }
  EXPECT_EQ(ParsePartPath("run.12345.trail").value().part, 12345);
  for (const char* other : {"run.trail", "run.12.trail", "run.0000.trail", "run.+012.trail"}) {
    EXPECT_FALSE(ParsePartPath(other)) << other;
  }
}

}  // namespace
}  // namespace startrail
