// Writes a trace with a record type of its own to stdout.
#include <array>
#include <iostream>

#include "proto/trace_writer.h"

namespace st = startrail;

int main() {
  st::TraceHeader header;
  header.producer = "a shop";
  header.schema.types = {{100, "Sale", st::RecordKind::kEvent, {{"cents"}}}};
  st::StringSink sink;
  st::TraceWriter writer(sink, header);
  st::EntryList entries;
  entries.AddRecord(/*position=*/0, header.schema.types[0], std::array<st::Value, 1>{250});
  writer.WriteChunk(st::ThreadId::kNone, /*time=*/0, /*words=*/{}, entries);
  writer.Finish({});
  std::cout << sink.bytes();
}
