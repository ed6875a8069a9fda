#include "tools/graph/graph_fields.h"

#include <algorithm>
#include <utility>

#include "proto/records/entry_codec.h"

namespace startrail {
namespace {

constexpr uint64_t kLookupsInAnEpoch = 4096;

// The record's names and positions follow it in the file.
struct Header {
  ClassId super;
  uint64_t first_number;
  uint64_t name_bytes;
  uint64_t position_bytes;
};

}  // namespace

uint64_t GraphFields::StartOf(ClassId type) {
  starts_.Release(++lookups_ / kLookupsInAnEpoch);
  return starts_.Get(static_cast<uint32_t>(type));
}

void GraphFields::Add(const Record& record) {
  const ClassId id{record.Get("class_id").number};
  if (id == ClassId::kNone || StartOf(id) != 0) return;
  // A superclass comes first, so none can be its own ancestor.
  const ClassId super{record.Get("super_id").number};
  const std::string_view names = record.Get("names").bytes;
  const std::string_view positions = record.Get("positions").bytes;
  const Header header{StartOf(super) != 0 ? super : ClassId::kNone, field_count_ + 1, names.size(),
                      positions.size()};
  field_count_ += UnpackList(positions).size();
  std::string stored(reinterpret_cast<const char*>(&header), sizeof header);
  const absl::StatusOr<TemporaryFile::Extent> extent =
      file_.Append(stored.append(names).append(positions));
  status_.Update(extent.status());
  if (extent.ok()) starts_.Set(static_cast<uint32_t>(id), extent->offset + sizeof header);
}

std::string GraphFields::Read(TemporaryFile::Extent extent) {
  if (extent.size == 0) return "";
  absl::StatusOr<std::string> bytes = file_.Read(extent);
  status_.Update(bytes.status());
  return std::move(bytes).value_or("");
}

GraphFields::OfClass GraphFields::Load(ClassId type) {
  const uint64_t start = StartOf(type);
  if (start == 0) return {};
  Header header{};
  Read({start - sizeof header, sizeof header})
      .copy(reinterpret_cast<char*>(&header), sizeof header);
  const std::string all_names = Read({start, header.name_bytes});
  std::string_view names = all_names;
  const auto take = [&](char end) {
    const std::string_view text = names.substr(0, names.find(end));
    names.remove_prefix(std::min(text.size() + 1, names.size()));
    return std::string(text);
  };
  OfClass fields{header.super};
  for (const uint64_t position :
       UnpackList(Read({start + header.name_bytes, header.position_bytes}))) {
    fields.declared.push_back({take('/'), take('.'), static_cast<uint32_t>(position >> 2),
                               (position & 1) != 0, (position & 2) != 0,
                               static_cast<uint32_t>(header.first_number++)});
  }
  return fields;
}

const GraphFields::OfClass& GraphFields::Of(ClassId type) {
  return kept_.Get(type, [this](ClassId id) { return Load(id); });
}

const GraphField* GraphFields::Declared(ClassId type, uint32_t offset, bool is_static) {
  const std::vector<GraphField>& fields = Of(type).declared;
  const auto found = std::ranges::find_if(fields, [&](const GraphField& field) {
    return field.offset == offset && field.is_static == is_static;
  });
  return found == fields.end() ? nullptr : &*found;
}

const GraphField* GraphFields::InstanceField(ClassId type, uint32_t offset) {
  for (; type != ClassId::kNone; type = Of(type).super) {
    if (const GraphField* const field = Declared(type, offset, /*is_static=*/false)) return field;
  }
  return nullptr;
}

}  // namespace startrail
