// A trace without compression has no phrases, so the scanner feeds each of its words. With phrases,
// it has to come to the same sums, on any words at all.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <random>

#include "proto/flow/words.h"
#include "proto/trace_writer.h"
#include "spec/spec.h"
#include "tools/viewer/index/trace_index.h"

namespace startrail::viewer {
namespace {

constexpr uint32_t kMethods = 4;
enum Node : Token { kEnter, kLeave, kStart, kCall, kNewArray, kWhole, kNodes };

Token TokenOf(uint32_t method, Node node) { return 1 + method * kNodes + node; }

// Calls a method that calls others and allocates, and returns.
void AddCall(std::mt19937& random, int depth, std::vector<uint32_t>& words) {
  const uint32_t method = random() % kMethods;
  if (depth == 0) return words.push_back(TokenOf(method, kWhole));
  words.push_back(TokenOf(method, kStart));
  for (uint32_t left = random() % 5; left > 0; --left) {
    const uint32_t class_word = kOperandBit | (1 + random() % (method + 1));
    if (random() % 3 == 0) {
      words.insert(words.end(), {TokenOf(method, kNewArray), class_word, kOperandBit | left});
    } else {
      words.insert(words.end(), {TokenOf(method, kCall), class_word});
      AddCall(random, depth - 1, words);
    }
  }
  words.push_back(TokenOf(method, kLeave));
}

// A few long calls again and again, below changing frames, with one word in `rarity` made any word.
std::vector<uint32_t> RepetitiveFlow(std::mt19937& random, uint32_t rarity) {
  std::vector<std::vector<uint32_t>> calls(3);
  for (std::vector<uint32_t>& call : calls) {
    while (call.size() < 400) AddCall(random, 4, call);
  }
  std::vector<uint32_t> words = {TokenOf(0, kStart)};
  while (words.size() < 60'000) {
    const uint32_t outer = random() % kMethods;
    const std::vector<uint32_t>& call = calls[random() % calls.size()];
    words.push_back(TokenOf(outer, kStart));
    words.insert(words.end(), call.begin(), call.end());
    words.push_back(TokenOf(outer, kLeave));
  }
  for (uint32_t& word : words) {
    if (random() % rarity != 0) continue;
    word = MakeWord(static_cast<WordKind>(random() % 4), 1 + random() % (kMethods * kNodes + 1));
  }
  return words;
}

std::string WriteTrace(uint32_t seed, Compression compression) {
  TraceHeader header;
  header.schema = ParseSpec("use metrics;", "test.sj")->schema;
  StringSink sink;
  TraceWriter writer(sink, header, compression);
  const RecordEncoder encoder(header.schema);
  const std::string nodes = EncodeFlowNodes(std::vector<FlowNode>{
      {.flags = FlowNode::kEnters},
      {.flags = FlowNode::kLeaves},
      {.offset = 1, .length = 2, .flags = FlowNode::kEnters},
      {.offset = 5, .length = 3, .flags = FlowNode::kCalls, .operands = Operands::kCallReceiver},
      {.offset = 9, .length = 1, .operands = Operands::kArray},
      {.offset = 12, .length = 7, .flags = FlowNode::kEnters | FlowNode::kLeaves}});
  EntryList entries;
  for (uint32_t i = 0; i < kMethods; ++i) {
    encoder.Add(entries, 0, RecordId::kClass, {i + 1, "C" + std::to_string(i)});
    encoder.Add(entries, 0, RecordId::kClassLayout, {i + 1, 16, 1 << i, 8});
    encoder.Add(entries, 0, RecordId::kFlowTable, {i + 1, TokenOf(i, kEnter), nodes});
  }
  writer.WriteChunk(ThreadId::kNone, 0, {}, entries);

  std::mt19937 random(seed);
  const std::vector<uint32_t> flow = RepetitiveFlow(random, 100U << seed);
  std::array<std::span<const uint32_t>, 2> left = {flow, flow};
  WordPacker packer;
  for (uint64_t time = 1; !left[0].empty() || !left[1].empty(); ++time) {
    const size_t thread = random() % 2;
    const size_t count = std::min<size_t>(left[thread].size(), random() % 4000);
    entries.Clear();
    encoder.Add(entries, random() % (count + 1), RecordId::kGcStart, {time});
    writer.WritePackedChunk(ThreadId{thread + 1}, time, packer.Pack(left[thread].first(count)),
                            entries);
    left[thread] = left[thread].subspan(count);
  }
  writer.Finish({});
  return sink.bytes();
}

std::unique_ptr<TraceIndex> Index(const std::string& bytes, size_t memo_memory) {
  const int file = memfd_create("trace", 0);
  EXPECT_EQ(pwrite(file, bytes.data(), bytes.size(), 0), std::ssize(bytes));
  auto index = std::make_unique<TraceIndex>(
      *TraceReader::OpenDescriptor(file, "flow"),
      IndexLimits{
          .memo_memory = memo_memory, .first_segment_steps = 5000, .reread_steps = 100'000});
  index->Build([](TraceReader& reader, Operation& /*metrics*/) {
    while (reader.Next() != nullptr) continue;
  });
  return index;
}

// The whole comes from the first pass, and a part is read again.
// Keys are numbered as they are first met, so the sums go by what they stand for.
std::map<std::string, int64_t> Sums(TraceIndex& index, const Range& range, bool whole) {
  Catalog& catalog = index.catalog();
  const std::shared_ptr<const Slices> slices = *index.Slice(range, /*detail=*/!whole);
  std::map<std::string, int64_t> sums;
  const auto add = [&](Subject& subject, SeriesId series) {
    std::map<std::pair<Key, Lane>, int64_t> by_key;
    for (const Segment* segment : slices->segments) {
      segment->ForEach(series, [&](Key key, Lane lane, int64_t value) {
        by_key[{key, lane}] += value;
      });
    }
    for (const auto& [cell, value] : by_key) {
      std::string name = std::to_string(series) + " on " + std::to_string(cell.second) + ":";
      if (&subject != &catalog.contexts()) name += std::to_string(subject.ValueOf(cell.first, 0));
      Key key = cell.first;
      do {
        name += " " + std::to_string(subject.ValueOf(key, 1));
      } while (&subject == &catalog.contexts() && (key = subject.ValueOf(key, 0)) != 0);
      sums[name] += value;
    }
  };
  for (Subject* subject :
       {&catalog.instructions(), &catalog.calls(), &catalog.receivers(), &catalog.objects()}) {
    for (const Measure& measure : subject->measures) add(*subject, measure.series);
  }
  for (const SeriesId series : {kContextBytecodes, kContextCalls, kContextBytes}) {
    add(catalog.contexts(), series);
  }
  return sums;
}

TEST(ViewerPhrases, AddUpAsTheirWordsDo) {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const auto plain = Index(WriteTrace(seed, Compression::kNone), 0);
    const auto packed =
        Index(WriteTrace(seed, Compression::kZstd), seed % 2 == 0 ? 1 << 24 : 1 << 17);
    ASSERT_EQ(packed->end(), plain->end());
    const Range all{{}, plain->end()};
    EXPECT_GT(Sums(*plain, all, true).size(), 100);
    ASSERT_EQ(Sums(*packed, all, true), Sums(*plain, all, true));
    const Range part{*plain->Locate(kCalls, 3000), *plain->Locate(kCalls, 20'000)};
    EXPECT_EQ(*packed->Locate(kCalls, 20'000), part.end);
    ASSERT_EQ(Sums(*packed, part, false), Sums(*plain, part, false));
  }
}

}  // namespace
}  // namespace startrail::viewer
