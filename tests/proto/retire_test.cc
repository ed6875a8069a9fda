// What a long run forgets: retired entities in later parts, and flow tables in memory.
#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>
#include <variant>

#include "proto/flow/flow.h"
#include "proto/trace_reader.h"
#include "proto/trace_writer.h"
#include "tests/proto/trace_contents.h"

namespace startrail {
namespace {

using enum RecordId;

// For each record of a part read alone, its type, its first field, and any text in `field`.
std::multiset<std::string> RecordsOf(const std::string& part, const char* field = "") {
  const ScratchFolder folder;
  WriteBytes(folder / "part", part);
  const auto reader = TraceReader::Open(folder / "part", {/*only_this_part=*/true, {}});
  std::multiset<std::string> records;
  while (const TraceItem* item = (*reader)->Next()) {
    const auto* chunk = std::get_if<Chunk>(item);
    for (const Entry& entry : chunk == nullptr ? std::span<const Entry>() : chunk->entries) {
      records.insert(entry.record.type->name + std::to_string(entry.record.values[0].number) +
                     std::string(entry.record.Get(field).bytes));
    }
  }
  return records;
}

TEST(Retire, LeavesOutTheEntityAndAllThatRefersToIt) {
  TraceHeader header;
  header.part = 1;
  for (const RecordId id : {kThread, kClass, kMethod, kClassFile, kFlowTable}) {
    header.schema.types.push_back(CatalogueEntry(id));
  }
  StringSink sink;
  TraceWriter writer(sink, header);
  // Class N has the method 10 N, and runs on thread N.
  const auto add = [&](uint64_t n, size_t class_bytes) {
    const RecordEncoder encoder(header.schema);
    EntryList entries;
    encoder.Add(entries, 0, kThread, {n, "worker"});
    encoder.Add(entries, 0, kClass, {n, "C"});
    encoder.Add(entries, 0, kMethod, {10 * n, n, "run", "()V"});
    encoder.Add(entries, 0, kClassFile, {n, 10 * n, std::string(class_bytes, 'x')});
    encoder.Add(entries, 0, kFlowTable, {10 * n, n, ""});
    writer.WriteChunk(ThreadId::kNone, 0, {}, entries);
  };
  add(1, 10);
  add(2, 10);
  writer.Retire(kClass, 1);
  writer.Retire(kThread, 2);
  add(3, 1 << 20);  // enough to be worth a rewrite
  writer.EndPart();
  const size_t first_part = sink.bytes().size();
  writer.StartPart({});
  writer.Finish({});
  EXPECT_EQ(
      RecordsOf(sink.bytes().substr(first_part)),
      (std::multiset<std::string>{"Thread1", "Class2", "Method20", "ClassFile2", "FlowTable20",
                                  "Thread3", "Class3", "Method30", "ClassFile3", "FlowTable30"}));
}

TEST(Retire, KeepsTheFirstNamesOfAThreadAndItsLast) {
  TraceHeader header;
  header.part = 1;
  header.schema.types.push_back(CatalogueEntry(kThread));
  StringSink sink;
  TraceWriter writer(sink, header);
  EntryList entries;
  for (int i = 0; i < 50'000; ++i) {
    RecordEncoder(header.schema).Add(entries, 0, kThread, {1, "request-" + std::to_string(i)});
  }
  writer.WriteChunk(ThreadId::kNone, 0, {}, entries);
  writer.EndPart();
  const size_t first_part = sink.bytes().size();
  writer.StartPart({});
  writer.Finish({});
  EXPECT_EQ(
      RecordsOf(sink.bytes().substr(first_part), "name"),
      (std::multiset<std::string>{"Thread1request-0", "Thread1request-1", "Thread1request-49999"}));
}

TEST(Retire, AForgottenFlowTableLeavesItsNeighbours) {
  constexpr Token kNodes = 1000;  // several pages, and not a whole number of them
  const std::string nodes = EncodeFlowNodes(std::vector<FlowNode>(kNodes));
  FlowTables tables;
  for (uint32_t method = 1; method <= 3; ++method) {
    ASSERT_TRUE(tables.Add(MethodId{method}, method * kNodes, nodes).ok());
  }
  tables.Forget(2 * kNodes);
  for (Token token = kNodes; token < 4 * kNodes; ++token) {
    const Path* path = tables.Find(token);
    ASSERT_EQ(path == nullptr, token / kNodes == 2) << token;
    ASSERT_TRUE(path == nullptr || path->method == MethodId{token / kNodes}) << token;
  }
}

}  // namespace
}  // namespace startrail
