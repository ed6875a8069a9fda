#include "tools/graph/graph_tables.h"

#include <algorithm>

#include "proto/records/entry_codec.h"

namespace startrail {

void GraphTables::Apply(const Record& record) {
  const std::string& type = record.type->name;
  const ClassId owner{record.Get("class_id").number};
  if (type == "ClassFields") {
    AddClass(record);
  } else if (type == "GraphSites") {
    methods_[record.Get("first_site").number] = MethodId{record.Get("method_id").number};
  } else if (type == "FieldSite") {
    const auto offset = static_cast<uint32_t>(record.Get("position").number) & ~kWeak;
    const GraphField* const field = Declared(owner, offset, /*is_static=*/false);
    const bool is_static = Declared(owner, offset, /*is_static=*/true) != nullptr;
    fields_by_site_[record.Get("site").number % kGraphSiteLimit] =
        offset | (field != nullptr && field->is_weak && !is_static ? kWeak : 0);
  }
}

void GraphTables::AddClass(const Record& record) {
  const ClassId id{record.Get("class_id").number};
  const auto [entry, added] = classes_.try_emplace(id);
  if (!added) return;
  // A superclass comes first, so none can be its own ancestor.
  const ClassId super{record.Get("super_id").number};
  if (super != id && classes_.contains(super)) entry->second.super = super;
  std::string_view names = record.Get("names").bytes;
  const auto take = [&](char end) {
    const std::string_view text = names.substr(0, names.find(end));
    names.remove_prefix(std::min(text.size() + 1, names.size()));
    return std::string(text);
  };
  for (const uint64_t position : UnpackList(record.Get("positions").bytes)) {
    entry->second.declared.push_back({id, take('/'), take('.'),
                                      static_cast<uint32_t>(position >> 2), (position & 1) != 0,
                                      (position & 2) != 0, ++field_count_});
  }
}

Site GraphTables::SiteOf(uint32_t site) const {
  const auto after = methods_.upper_bound(site);
  if (after == methods_.begin()) return {};
  return {std::prev(after)->second, site - std::prev(after)->first};
}

const GraphField* GraphTables::Declared(ClassId type, uint32_t offset, bool is_static) const {
  const auto known = classes_.find(type);
  if (known == classes_.end()) return nullptr;
  const std::vector<GraphField>& fields = known->second.declared;
  const auto found = std::ranges::find_if(fields, [&](const GraphField& field) {
    return field.offset == offset && field.is_static == is_static;
  });
  return found == fields.end() ? nullptr : &*found;
}

const GraphField* GraphTables::InstanceField(ClassId type, uint32_t offset) const {
  for (auto at = classes_.find(type); at != classes_.end(); at = classes_.find(at->second.super)) {
    if (const GraphField* const field = Declared(at->first, offset, /*is_static=*/false))
      return field;
    if (at->second.super == ClassId::kNone) break;
  }
  return nullptr;
}

const GraphField* GraphTables::StaticField(ClassId type, uint32_t offset) const {
  return Declared(type, offset, /*is_static=*/true);
}

}  // namespace startrail
