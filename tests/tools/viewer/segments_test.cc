// A trace without compression has no segments, so the scanner feeds each of its words. With
// segments, it has to come to the same sums, on any words at all.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <random>

#include "absl/strings/str_cat.h"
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

std::string WriteTrace(uint32_t seed, Compression compression, int rounds = 1) {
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
    encoder.Add(entries, 0, RecordId::kMethod, {i + 1, i + 1, "m" + std::to_string(i), "()V"});
    encoder.Add(entries, 0, RecordId::kThread, {i + 1, "t" + std::to_string(i)});
    encoder.Add(entries, 0, RecordId::kClassLayout, {i + 1, 16, 1 << i, 8});
    encoder.Add(entries, 0, RecordId::kFlowTable, {i + 1, TokenOf(i, kEnter), nodes});
  }
  writer.WriteChunk(ThreadId::kNone, 0, {}, entries);

  std::mt19937 random(seed);
  std::vector<uint32_t> flow;
  for (int round = 0; round < rounds; ++round) {
    std::ranges::copy(RepetitiveFlow(random, 100U << seed), std::back_inserter(flow));
  }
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

std::unique_ptr<TraceIndex> Index(const std::string& bytes, size_t segment_memory,
                                  const RunPart& part) {
  const int file = memfd_create("trace", 0);
  EXPECT_EQ(pwrite(file, bytes.data(), bytes.size(), 0), std::ssize(bytes));
  auto index = std::make_unique<TraceIndex>(
      *TraceReader::OpenDescriptor(file, "flow"),
      IndexLimits{
          .segment_memory = segment_memory, .first_bucket_steps = 5000, .reread_steps = 100'000},
      part);
  index->Build([](TraceReader& reader, Operation& /*metrics*/) {
    while (reader.Next() != nullptr) continue;
  });
  return index;
}

// Keys are numbered as they are first met, so the sums go by what they stand for.
std::map<std::string, int64_t> Sums(Catalog& catalog, std::span<const TimeBucket* const> buckets) {
  std::map<std::string, int64_t> sums;
  const auto add = [&](EventTable& table, SeriesId series) {
    std::map<std::pair<Key, ThreadIndex>, int64_t> by_key;
    for (const TimeBucket* bucket : buckets) {
      bucket->ForEach(series, [&](Key key, ThreadIndex thread_index, int64_t value) {
        by_key[{key, thread_index}] += value;
      });
    }
    for (const auto& [cell, value] : by_key) {
      std::string name = std::to_string(series) + " on " + std::to_string(cell.second) + ":";
      if (&table != &catalog.contexts()) {
        absl::StrAppend(&name, table.ValueOf(cell.first, 0), " ", table.ValueOf(cell.first, 1));
      } else {
        for (Key key = cell.first; key != 0; key = catalog.context_tree().parent(key)) {
          absl::StrAppend(&name, " ", table.ValueOf(key, 0));
        }
      }
      sums[name] += value;
    }
  };
  for (EventTable* table :
       {&catalog.instructions(), &catalog.calls(), &catalog.receivers(), &catalog.objects()}) {
    for (const Measure& measure : table->measures) add(*table, measure.series);
  }
  for (const SeriesId series : {kContextBytecodes, kContextCalls, kContextBytes}) {
    add(catalog.contexts(), series);
  }
  return sums;
}

// The whole comes from the first pass, and a part is read again.
std::map<std::string, int64_t> Sums(TraceIndex& index, const Range& range, bool whole) {
  return Sums(index.catalog(), (*index.Slice(range, /*detail=*/!whole))->buckets);
}

TEST(ViewerSegments, AddUpAsTheirWordsDo) {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    RunPart chosen;
    if (seed % 3 == 1) chosen.under = {"m2"};
    if (seed % 4 == 1) chosen.threads = {"t1"};
    const auto plain = Index(WriteTrace(seed, Compression::kNone), 0, chosen);
    const auto packed =
        Index(WriteTrace(seed, Compression::kZstd), seed % 2 == 0 ? 1 << 24 : 1 << 17, chosen);
    ASSERT_EQ(packed->end(), plain->end());
    const Range all{{}, plain->end()};
    EXPECT_GT(Sums(*plain, all, true).size(), 100);
    ASSERT_EQ(Sums(*packed, all, true), Sums(*plain, all, true));
    const uint64_t calls = plain->end()[kCalls];
    const Range part{*plain->Locate(kCalls, calls / 10), *plain->Locate(kCalls, calls * 2 / 3)};
    EXPECT_EQ(*packed->Locate(kCalls, calls * 2 / 3), part.end);
    ASSERT_EQ(Sums(*packed, part, false), Sums(*plain, part, false));
  }
}

// The misses need what each site saw last before the section, and the contexts need the stacks.
TEST(ViewerSegments, AddUpTheSameWhenReadAgainFromALaterSection) {
  const auto index = Index(WriteTrace(6, Compression::kZstd, /*rounds=*/12), 1 << 24, {});
  const std::shared_ptr<const Slices> whole = *index->Slice({{}, index->end()});
  const std::span<const TimeBucket* const> late = std::span(whole->buckets).last(30).first(10);
  ASSERT_GT(late.front()->begin[kSteps], 2 << 19);
  const Range range{late.front()->begin, late.back()->end};
  const std::shared_ptr<const Slices> again = *index->Slice(range, /*detail=*/true);
  ASSERT_FALSE(again->reread.empty());
  EXPECT_EQ(again->end, range.end);
  EXPECT_EQ(Sums(index->catalog(), again->buckets), Sums(index->catalog(), late));
}

TEST(ViewerSegments, CoverOneChosenCallWhenReadAgain) {
  const std::string trace = WriteTrace(6, Compression::kZstd, /*rounds=*/12);
  const auto all = Index(trace, 1 << 24, {});
  for (const char* place : {"m1", "m2#50000"}) {
    SCOPED_TRACE(place);
    const auto index = Index(trace, 1 << 24, {.at = place});
    EXPECT_GT(index->end()[kBytecodes], 0);
    EXPECT_LT(index->end()[kBytecodes], all->end()[kBytecodes]);
    const std::shared_ptr<const Slices> whole = *index->Slice({{}, index->end()});
    for (size_t first = 1; first + 10 < whole->buckets.size(); first += 10) {
      const auto some = std::span(whole->buckets).subspan(first, 10);
      const auto again = *index->Slice({some.front()->begin, some.back()->end}, /*detail=*/true);
      ASSERT_EQ(again->end, some.back()->end);
      ASSERT_EQ(Sums(index->catalog(), again->buckets), Sums(index->catalog(), some));
    }
  }
}

}  // namespace
}  // namespace startrail::viewer
