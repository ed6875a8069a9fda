#include "tools/viewer/index/catalog.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/model/needs.h"
#include "tools/analyzer/model/values.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

bool IsNumber(const Field& field) {
  return field.type == FieldType::kUnsigned || field.type == FieldType::kSigned;
}

bool HasField(const Schema& schema, std::string_view event, std::string_view field) {
  const RecordType* type = schema.Find(event);
  return type != nullptr && !type->counted && type->FindField(field);
}

size_t CountColumns(const RecordType& type) {
  const auto groups = [](const Field& field) {
    return field.role != FieldRole::kTime && field.role != FieldRole::kAmount &&
           field.type != FieldType::kBytes && field.type != FieldType::kList;
  };
  return std::ranges::count_if(type.fields, groups);
}

std::string LabelOf(const Field& field, const Value& value) {
  if (field.type == FieldType::kString) return DisplayName(value.bytes);
  if (field.type == FieldType::kBool) return value.number != 0 ? "true" : "false";
  return field.type == FieldType::kSigned ? absl::StrCat(static_cast<int64_t>(value.number))
                                          : absl::StrCat(value.number);
}

}  // namespace

Catalog::Catalog(const Schema& schema, const Program& program, const SpaceRule& spaces)
    : program_(program), spaces_(spaces) {
  DeclareFlow(schema);
  MergeNamesakes();
  for (const RecordType& type : schema.types) {
    const bool only_in_flow = type.period == 1 && type.name == "MethodExit";
    if (type.kind != RecordKind::kEvent || type.counted || only_in_flow || HoldsValues(type))
      continue;
    if (Find(type.name) == nullptr && plans_.size() < kMaxRecordTypes) DeclareRecords(type);
  }
  for (EventTable* table : offered_) {
    if (table->FindDimension("thread") != nullptr) continue;
    table->dimensions.push_back({"thread", "Thread", 0, nullptr});
  }
}

void Catalog::DeclareFlow(const Schema& schema) {
  AddMethod(instructions_, 0, "", /*is_site=*/false);
  instructions_.measures = {{"count", kInstructionCount}};
  AddMethod(calls_, 1, "", /*is_site=*/false);
  AddSite(calls_, 0);
  AddMethod(calls_, 0, "caller", /*is_site=*/true);
  calls_.measures = {{"count", kCallCount}, {"misses", kCallMisses}};
  AddSite(receivers_, 0);
  AddMethod(receivers_, 0, "", /*is_site=*/true);
  AddClass(receivers_, 1, "receiver");
  receivers_.dimensions.end()[-2].name_of = [this](uint64_t id) {
    return namesakes_.ReceiverName(ClassId{id});
  };
  receivers_.measures = {{"count", kReceiverCount}, {"misses", kReceiverMisses}};
  AddSite(objects_, 0);
  AddMethod(objects_, 0, "", /*is_site=*/true);
  AddClass(objects_, 1, "type");
  objects_.measures = {{"count", kObjectCount}, {"misses", kObjectMisses}};
  if (HasField(schema, "ObjectAlloc", "size")) objects_.measures.push_back({"size", kObjectBytes});
  AddMethod(contexts_, 0, "", /*is_site=*/false);
  contexts_.dimensions.push_back({"thread", "Thread", 0, nullptr});
  contexts_.Append(std::array<uint64_t, 1>{0});
  contexts_.Append(std::array{EventTable::kOther});
  context_tree_.Child(kRootContext, UINT32_MAX);  // becomes kOverflowContext

  const bool has_instructions = IsRecorded(schema, "InstructionStart");
  if (HasCallStacks(schema)) offered_.push_back(&calls_);
  if (has_instructions) offered_.push_back(&instructions_);
  if (has_instructions && HasField(schema, "InstructionStart", "receiver_class")) {
    offered_.push_back(&receivers_);
  }
  if (IsRecorded(schema, "ObjectAlloc")) offered_.push_back(&objects_);
}

void Catalog::DeclareRecords(const RecordType& type) {
  RecordPlan& plan = plans_[type.id];
  plan.table =
      &recorded_.emplace_back(DisplayName(type.name), std::min(CountColumns(type), kMaxFields));
  plan.table->measures = {{"count", series_++}};
  for (size_t index = 0; index < type.fields.size(); ++index) DeclareField(type, index, plan);
  offered_.push_back(plan.table);
}

void Catalog::DeclareField(const RecordType& type, size_t index, RecordPlan& plan) {
  const Field& field = type.fields[index];
  EventTable& table = *plan.table;
  std::string name = DisplayName(field.name);
  if (field.role == FieldRole::kTime) {
    if (IsNumber(field) && !plan.time_field) plan.time_field = index;
    return;
  }
  if (field.role == FieldRole::kAmount) {
    if (!IsNumber(field) || plan.amount_fields.size() == kMaxFields) return;
    plan.amount_fields.push_back(index);
    table.measures.push_back({name == "count" ? "sum of count" : name, series_++});
    return;
  }
  const size_t place = plan.columns.size();
  if (field.type == FieldType::kBytes || field.type == FieldType::kList || place == kMaxFields) {
    return;
  }
  RecordPlan::Column& column = plan.columns.emplace_back();
  column.field = index;
  if (field.role != FieldRole::kReference || !IsNumber(field)) {
    column.is_label = true;
    table.dimensions.push_back({name, table.name + "." + name, place,
                                [&column](uint64_t label) { return column.label_names[label]; }});
    return;
  }
  if (name.ends_with("_id")) name.resize(name.size() - 3);
  if (field.entity == "Method") {
    if (field.name == "method_id") column.offset_field = type.FindField("offset");
    AddMethod(table, place, name == "method" ? "" : name, column.offset_field.has_value());
    if (column.offset_field) AddSite(table, place);
  } else if (field.entity == "Class") {
    AddClass(table, place, name == "class" && type.FindField("method_id") ? "type" : name);
  } else {
    const auto name_of = [this, entity = field.entity](uint64_t id) {
      return id == 0 ? "(none)" : DisplayName(program_.NameOf(entity, id));
    };
    table.dimensions.push_back({name, DisplayName(field.entity), place, name_of});
  }
}

void Catalog::AddMethod(EventTable& table, size_t column, const std::string& prefix, bool is_site) {
  const auto method = [is_site](uint64_t value) {
    return is_site ? MethodOfSite(value) : MethodId{value};
  };
  const auto class_name = [this, method](uint64_t value) {
    return ClassName(program_, program_.Method(method(value)).class_id);
  };
  const std::string start = prefix.empty() ? "" : prefix + " ";
  table.dimensions.push_back(
      {prefix.empty() ? "method" : prefix, "Method", column,
       [this, method](uint64_t value) { return MethodName(program_, method(value)); },
       [this, method](uint64_t value) {
         return spaces_.Contains(Space::kApp, program_.ClassOf(method(value)));
       }});
  table.dimensions.push_back({start + "class", "Class", column, class_name});
  table.dimensions.push_back({start + "package", "Package", column, [class_name](uint64_t value) {
                                return PackageOf(class_name(value));
                              }});
}

void Catalog::AddClass(EventTable& table, size_t column, const std::string& name) {
  const auto class_name = [this](uint64_t id) { return ClassName(program_, ClassId{id}); };
  table.dimensions.push_back({name, "Class", column, class_name, [this](uint64_t id) {
                                return spaces_.Contains(Space::kApp, program_.Class(ClassId{id}));
                              }});
  table.dimensions.push_back({name == "class" ? "package" : name + " package", "Package", column,
                              [class_name](uint64_t id) { return PackageOf(class_name(id)); }});
}

void Catalog::AddSite(EventTable& table, size_t column) {
  table.dimensions.push_back(
      {"site", "Site", column, [this](uint64_t site) { return SiteName(program_, site); }});
}

void Catalog::MergeNamesakes() {
  instructions_.first_namesakes = [this](uint64_t id, uint64_t nothing) {
    return std::pair(namesakes_.First("Method", id), nothing);
  };
  calls_.first_namesakes = [this](uint64_t site, uint64_t id) {
    return std::pair(namesakes_.FirstSite(site), namesakes_.First("Method", id));
  };
  receivers_.first_namesakes = [this](uint64_t site, uint64_t id) {
    return std::pair(namesakes_.FirstSite(site),
                     static_cast<uint64_t>(namesakes_.Receiver(ClassId{id})));
  };
  objects_.first_namesakes = [this](uint64_t site, uint64_t id) {
    return std::pair(namesakes_.FirstSite(site), namesakes_.First("Class", id));
  };
}

bool Catalog::HasApplicationCode() {
  return std::ranges::any_of(offered_, [](EventTable* table) {
    return std::ranges::count(table->ApplicationKeys(), 1) != 0;
  });
}

EventTable* Catalog::Find(std::string_view name) const {
  for (EventTable* table : offered_) {
    if (table->name == name) return table;
  }
  return nullptr;
}

Key Catalog::Context(Key parent, MethodId method) {
  if (const Key known = context_tree_.Find(parent, static_cast<uint32_t>(method))) return known;
  method = namesakes_.First(method);
  const auto label = static_cast<uint32_t>(method);
  if (const Key known = context_tree_.Find(parent, label)) return known;
  for (Key outer = parent; outer > kOverflowContext; outer = context_tree_.parent(outer)) {
    if (context_tree_.label(outer) == label) return outer;
  }
  const Key child =
      context_tree_.Child(context_tree_.size() < kMaxContexts ? parent : kOverflowContext, label);
  if (child == contexts_.keys()) contexts_.Append(std::array{static_cast<uint64_t>(method)});
  return child;
}

void Catalog::FindMethodKeys() {
  for (Key context = method_keys_.size(); context < contexts_.keys(); ++context) {
    // The two at the top have no method, and no instructions either.
    method_keys_.push_back(
        context <= kOverflowContext ? 0 : instructions_.Pair(contexts_.ValueOf(context, 0), 0));
  }
}

ThreadIndex Catalog::IndexOf(ThreadId thread) {
  if (const auto found = thread_indexes_.find(thread); found != thread_indexes_.end())
    return found->second;
  if (thread_ids_.size() == kMaxThreads) return kMaxThreads;
  thread_ids_.push_back(thread);
  return thread_indexes_[thread] = thread_ids_.size() - 1;
}

RecordPlan* Catalog::PlanOf(const RecordType& type) {
  const auto found = plans_.find(type.id);
  return found == plans_.end() ? nullptr : &found->second;
}

Key Catalog::KeyOf(RecordPlan& plan, const Record& record) {
  tuple_.clear();
  for (RecordPlan::Column& column : plan.columns) {
    const Value& value = record.values[column.field];
    if (column.offset_field) {
      tuple_.push_back(PackSite(namesakes_.First(MethodId{value.number}),
                                record.values[*column.offset_field].number));
    } else if (!column.is_label) {
      tuple_.push_back(namesakes_.First(record.type->fields[column.field].entity, value.number));
    } else {
      std::string label = LabelOf(record.type->fields[column.field], value);
      auto found = column.labels.find(label);
      if (found == column.labels.end() && column.labels.size() < kMaxLabels) {
        found = column.labels.emplace(label, column.labels.size()).first;
        column.label_names.push_back(std::move(label));
      }
      tuple_.push_back(found == column.labels.end() ? EventTable::kOther : found->second);
    }
  }
  return plan.table->Tuple(tuple_);
}

const Groups& Catalog::GroupsOf(EventTable& table, const Dimension& dimension) {
  return dimension.name_of ? table.GroupsOf(dimension) : Threads();
}

const Groups& Catalog::Threads() {
  if (threads_.by_thread) return threads_;
  threads_.by_thread = true;
  for (const ThreadId thread : thread_ids_) {
    std::string name =
        thread == ThreadId::kNone ? "(no thread)" : DisplayName(program_.Thread(thread).name);
    if (name.empty() || threads_.by_name.contains(name)) {
      absl::StrAppend(&name, "#", static_cast<uint64_t>(thread));
    }
    threads_.of_key.push_back(threads_.Intern(std::move(name)));
  }
  threads_.of_key.resize(kMaxThreads + 1, threads_.Intern("(later threads)"));
  return threads_;
}

}  // namespace startrail::viewer
