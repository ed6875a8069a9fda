// Writes a trace with a record type of its own to stdout.
#include <array>
#include <iostream>

#include "proto/trace_writer.h"

int main() {
  using namespace startrail;
  TraceHeader header;
  header.producer = "a shop";
  header.schema.types = {{100, "Sale", RecordKind::kEvent, {{"cents"}}}};
  StringSink sink;
  TraceWriter writer(sink, header);
  EntryList entries;
  entries.AddRecord(/*position=*/0, header.schema.types[0], std::array<Value, 1>{250});
  writer.WriteChunk(ThreadId::kNone, /*time=*/0, /*words=*/{}, entries);
  writer.Finish({});
  std::cout << sink.bytes();
}
