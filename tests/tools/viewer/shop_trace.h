// A trace from a producer that is no JVM, with entities and events of its own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/trace_writer.h"

namespace startrail {

struct Sale {
  uint64_t thread = 0;   // 1 and 2 are "till 1" and "till 2"
  uint64_t time = 0;     // rises
  uint64_t product = 0;  // 1 to 3 are "apple", "<b>pear</b>" and "plum"
  bool by_card = false;
  int64_t cents = 0;
};

inline std::string WriteShopTrace(const std::vector<Sale>& sales) {
  TraceHeader header;
  header.producer = "shop";
  const std::vector<Field> named = {{"id"}, {"name", FieldType::kString}};
  header.schema.types = {{1, "Thread", RecordKind::kEntity, named},
                         {2, "Product", RecordKind::kEntity, named},
                         {3,
                          "Sale",
                          RecordKind::kEvent,
                          {{"when", FieldType::kUnsigned, FieldRole::kTime},
                           {"product_id", FieldType::kUnsigned, FieldRole::kReference, "Product"},
                           {"by_card", FieldType::kBool},
                           {"cents", FieldType::kSigned, FieldRole::kAmount}}}};
  StringSink sink;
  TraceWriter writer(sink, header);
  EntryList entries;
  const auto add = [&](size_t type, const std::vector<Value>& values) {
    entries.AddRecord(0, header.schema.types[type], values);
  };
  add(0, {1, "till 1"});
  add(0, {2, "till 2"});
  add(1, {1, "apple"});
  add(1, {2, "<b>pear</b>"});
  add(1, {3, "plum"});
  writer.WriteChunk(ThreadId::kNone, 0, {}, entries);
  entries.Clear();
  for (size_t i = 0; i < sales.size(); ++i) {
    const Sale& sale = sales[i];
    add(2, {sale.time, sale.product, sale.by_card, sale.cents});
    if (i + 1 < sales.size() && sales[i + 1].thread == sale.thread) continue;
    writer.WriteChunk(ThreadId{sale.thread}, sale.time, {}, entries);
    entries.Clear();
  }
  writer.Finish({});
  return sink.bytes();
}

}  // namespace startrail
