#include "tools/heap/allocation_sites.h"

#include <optional>

#include "base/varint.h"
#include "tools/analyses/source_places.h"
#include "tools/analyzer/model/class_archive.h"
#include "tools/heap/node_index.h"

namespace startrail {

absl::StatusOr<AllocationSites> AllocationSites::For(const Schema& schema, bool with_lines) {
  const RecordType* type = schema.Find("ObjectAlloc");
  const auto field = [&](std::string_view name) {
    return type == nullptr || type->counted ? std::nullopt : type->FindField(name);
  };
  const std::optional<size_t> id = field("obj_id");
  const std::optional<size_t> method = field("method_id");
  const std::optional<size_t> offset = field("offset");
  if (!id || !method || !offset) {
    return absl::FailedPreconditionError(
        "the trace does not say where objects were allocated; use spec=lifetimes, or add to the "
        "spec: event ObjectAlloc { recorded: yes; obj_id: yes; method_id: yes; offset: yes; }");
  }
  AllocationSites sites;
  sites.allocation_type_ = type;
  sites.id_field_ = *id;
  sites.method_field_ = *method;
  sites.offset_field_ = *offset;
  sites.with_lines_ = with_lines;
  return sites;
}

void AllocationSites::Add(const Record& record) {
  if (with_lines_ || record.type->name != "ClassFile") classes_->Apply(record);
  if (record.type != allocation_type_) return;
  AddAt(record,
        {MethodId{record.values[method_field_].number}, record.values[offset_field_].number});
}

void AllocationSites::AddAt(const Record& allocation, Site place) {
  constexpr size_t kBlockBytes = size_t{64} << 10;
  AppendVarint(block_, allocation.values[id_field_].number);
  AppendVarint(block_, static_cast<uint64_t>(place.method));
  AppendVarint(block_, place.offset);
  if (block_.size() >= kBlockBytes) spool_.Append(std::exchange(block_, ""));
}

absl::StatusOr<std::vector<uint32_t>> AllocationSites::SitesOf(std::span<const ObjectId> ids) {
  const NodeIndex index(ids);
  std::vector<uint32_t> sites(ids.size());
  const auto read = [&](std::string_view block) {
    while (const std::optional<uint64_t> id = TakeVarint(block)) {
      const MethodAndOffset site{TakeVarint(block).value_or(0), TakeVarint(block).value_or(0)};
      const size_t node = index.Find(ObjectId{*id});
      if (node == 0) continue;
      const auto [entry, is_new] = site_numbers_.try_emplace(site, sites_.size() + 1);
      if (is_new) sites_.push_back(site);
      sites[node] = entry->second;
    }
    return absl::OkStatus();
  };
  absl::Status status = spool_.ForEach(read);
  status.Update(read(block_));
  status.Update(classes_->program().archive()->status());
  if (!status.ok()) return status;
  return sites;
}

std::vector<std::string> AllocationSites::columns() const {
  std::vector<std::string> names = {"class", "method", "descriptor", "offset"};
  if (with_lines_) names.insert(names.end(), {"file", "line"});
  return names;
}

TableRow AllocationSites::Describe(uint32_t site) const {
  const Program& program = classes_->program();
  const auto [method_id, offset] = sites_[site - 1];
  const MethodInfo& method = program.Method(MethodId{method_id});
  if (!method.known || method.name.empty()) return TableRow(columns().size());
  const ClassInfo& owner = program.Class(method.class_id);
  TableRow cells = {owner.known ? owner.name : "", method.name, method.descriptor, offset};
  if (!with_lines_) return cells;
  const SourcePlace place = PlaceOf(program, {MethodId{method_id}, offset});
  cells.insert(cells.end(), {place.path, place.line == 0 ? TableCell() : uint64_t{place.line}});
  return cells;
}

}  // namespace startrail
