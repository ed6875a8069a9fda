#include "tools/heap_viewer/dump_store.h"

#include <string>
#include <utility>

#include "base/varint.h"

namespace startrail::viewer {

DumpStore::DumpStore(Schema schema) : schema_(std::move(schema)), listing_(schema_, {}) {
  for (const char* name : {"HeapDumpStart", "ObjectDump", "HeapDumpEnd"}) {
    if (const RecordType* type = schema_.Find(name)) types_[type->id] = type;
  }
}

void DumpStore::Add(const Record& record) {
  const auto type = types_.find(record.type->id);
  if (type == types_.end()) return;
  listing_.Add({type->second, record.values});
  if (!stored_.ok()) return;
  std::string block;
  for (const Value& value : record.values) {
    AppendVarint(block, value.number);
    AppendVarint(block, value.bytes.size());
    block += value.bytes;
  }
  const absl::StatusOr<BlockFile::Place> place = file_.Append(block);
  stored_ = place.status();
  if (place.ok()) records_[record.Get("dump").number].push_back({type->second, *place});
}

absl::StatusOr<std::unique_ptr<Dump>> DumpStore::Read(const DumpInfo& info) {
  if (!stored_.ok()) return stored_;
  TraceDumps dumps(schema_, {info.number});
  for (const auto& [type, place] : records_[info.number]) {
    const absl::StatusOr<std::string> block = file_.Read(place);
    if (!block.ok()) return block.status();
    std::string_view rest = *block;
    std::vector<Value> values(type->fields.size());
    for (Value& value : values) {
      value.number = TakeVarint(rest).value_or(0);
      const size_t size = TakeVarint(rest).value_or(0);
      value.bytes = rest.substr(0, size);
      rest.remove_prefix(value.bytes.size());
    }
    dumps.Add({type, values});
  }
  return dumps.Take(info);
}

}  // namespace startrail::viewer
