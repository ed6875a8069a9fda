#include "tools/viewer/index/catalog.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "tools/analyzer/model/needs.h"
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

Catalog::Catalog(const Schema& schema, const Program& program) : program_(program) {
  DeclareFlow(schema);
  for (const RecordType& type : schema.types) {
    const bool only_in_flow = type.period == 1 && type.name == "MethodExit";
    if (type.kind != RecordKind::kEvent || type.counted || only_in_flow) continue;
    if (Find(type.name) == nullptr && plans_.size() < kMaxRecordTypes) DeclareRecords(type);
  }
  for (Subject* subject : offered_) {
    if (subject->FindDimension("thread") != nullptr) continue;
    subject->dimensions.push_back({"thread", "Thread", 0, nullptr});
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
  // A site that sees two classes of one name is polymorphic all the same.
  receivers_.dimensions.end()[-2].name_of = [this](uint64_t id) {
    return ReceiverName(ClassId{id});
  };
  receivers_.measures = {{"count", kReceiverCount}, {"misses", kReceiverMisses}};
  AddSite(objects_, 0);
  AddMethod(objects_, 0, "", /*is_site=*/true);
  AddClass(objects_, 1, "type");
  objects_.measures = {{"count", kObjectCount}, {"misses", kObjectMisses}};
  if (HasField(schema, "ObjectAlloc", "size")) objects_.measures.push_back({"size", kObjectBytes});
  AddMethod(contexts_, 1, "", /*is_site=*/false);
  contexts_.dimensions.push_back({"thread", "Thread", 0, nullptr});
  contexts_.Append(std::array<uint64_t, 2>{kRootContext, 0});
  contexts_.Append(std::array<uint64_t, 2>{kRootContext, Subject::kOther});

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
  plan.subject =
      &recorded_.emplace_back(DisplayName(type.name), std::min(CountColumns(type), kMaxFields));
  plan.subject->measures = {{"count", series_++}};
  for (size_t index = 0; index < type.fields.size(); ++index) DeclareField(type, index, plan);
  offered_.push_back(plan.subject);
}

void Catalog::DeclareField(const RecordType& type, size_t index, RecordPlan& plan) {
  const Field& field = type.fields[index];
  Subject& subject = *plan.subject;
  std::string name = DisplayName(field.name);
  if (field.role == FieldRole::kTime) {
    if (IsNumber(field) && !plan.time_field) plan.time_field = index;
    return;
  }
  if (field.role == FieldRole::kAmount) {
    if (!IsNumber(field) || plan.amount_fields.size() == kMaxFields) return;
    plan.amount_fields.push_back(index);
    subject.measures.push_back({name == "count" ? "sum of count" : name, series_++});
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
    subject.dimensions.push_back({name, subject.name + "." + name, place,
                                  [&column](uint64_t label) { return column.label_names[label]; }});
    return;
  }
  if (name.ends_with("_id")) name.resize(name.size() - 3);
  if (field.entity == "Method") {
    if (field.name == "method_id") column.offset_field = type.FindField("offset");
    AddMethod(subject, place, name == "method" ? "" : name, column.offset_field.has_value());
    if (column.offset_field) AddSite(subject, place);
  } else if (field.entity == "Class") {
    AddClass(subject, place, name == "class" && type.FindField("method_id") ? "type" : name);
  } else {
    const auto name_of = [this, entity = field.entity](uint64_t id) {
      return id == 0 ? "(none)" : DisplayName(program_.NameOf(entity, id));
    };
    subject.dimensions.push_back({name, DisplayName(field.entity), place, name_of});
  }
}

void Catalog::AddMethod(Subject& subject, size_t column, const std::string& prefix, bool is_site) {
  const auto method = [is_site](uint64_t value) {
    return is_site ? MethodOfSite(value) : MethodId{value};
  };
  const auto class_name = [this, method](uint64_t value) {
    return ClassName(program_, program_.Method(method(value)).class_id);
  };
  const std::string start = prefix.empty() ? "" : prefix + " ";
  subject.dimensions.push_back(
      {prefix.empty() ? "method" : prefix, "Method", column,
       [this, method](uint64_t value) { return MethodName(program_, method(value)); },
       [this, method](uint64_t value) { return !program_.ClassOf(method(value)).library; }});
  subject.dimensions.push_back({start + "class", "Class", column, class_name});
  subject.dimensions.push_back({start + "package", "Package", column, [class_name](uint64_t value) {
                                  return PackageOf(class_name(value));
                                }});
}

void Catalog::AddClass(Subject& subject, size_t column, const std::string& name) {
  const auto class_name = [this](uint64_t id) { return ClassName(program_, ClassId{id}); };
  subject.dimensions.push_back({name, "Class", column, class_name, [this](uint64_t id) {
                                  return !program_.Class(ClassId{id}).library;
                                }});
  subject.dimensions.push_back({name == "class" ? "package" : name + " package", "Package", column,
                                [class_name](uint64_t id) { return PackageOf(class_name(id)); }});
}

void Catalog::AddSite(Subject& subject, size_t column) {
  subject.dimensions.push_back(
      {"site", "Site", column, [this](uint64_t site) { return SiteName(program_, site); }});
}

std::string Catalog::ReceiverName(ClassId id) {
  const std::string name = ClassName(program_, id);
  absl::flat_hash_map<ClassId, size_t>& namesakes = receiver_numbers_[name];
  const size_t number = namesakes.try_emplace(id, namesakes.size() + 1).first->second;
  return number == 1 ? name : absl::StrCat(name, "#", number);
}

bool Catalog::HasApplicationCode() {
  return std::ranges::any_of(offered_, [](Subject* subject) {
    return std::ranges::count(subject->ApplicationKeys(), 1) != 0;
  });
}

Subject* Catalog::Find(std::string_view name) const {
  for (Subject* subject : offered_) {
    if (subject->name == name) return subject;
  }
  return nullptr;
}

Key Catalog::Context(Key parent, MethodId method) {
  const auto id = static_cast<uint64_t>(method);
  if (const auto found = children_.find({parent, method}); found != children_.end()) {
    return found->second;
  }
  if (children_.size() >= kMaxContexts) return contexts_.Pair(kOverflowContext, id);
  Key child = parent;
  while (child != kRootContext && contexts_.ValueOf(child, 1) != id) {
    child = contexts_.ValueOf(child, 0);
  }
  if (child == kRootContext) child = contexts_.Append(std::array<uint64_t, 2>{parent, id});
  return children_[{parent, method}] = child;
}

void Catalog::FindMethodKeys() {
  for (Key context = method_keys_.size(); context < contexts_.keys(); ++context) {
    // The two at the top have no method, and no instructions either.
    method_keys_.push_back(
        context <= kOverflowContext ? 0 : instructions_.Pair(contexts_.ValueOf(context, 1), 0));
  }
}

Lane Catalog::LaneOf(ThreadId thread) {
  if (const auto found = lanes_.find(thread); found != lanes_.end()) return found->second;
  if (lane_threads_.size() == kMaxLanes) return kMaxLanes;
  lane_threads_.push_back(thread);
  return lanes_[thread] = lane_threads_.size() - 1;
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
      tuple_.push_back(
          PackSite(MethodId{value.number}, record.values[*column.offset_field].number));
    } else if (!column.is_label) {
      tuple_.push_back(value.number);
    } else {
      std::string label = LabelOf(record.type->fields[column.field], value);
      auto found = column.labels.find(label);
      if (found == column.labels.end() && column.labels.size() < kMaxLabels) {
        found = column.labels.emplace(label, column.labels.size()).first;
        column.label_names.push_back(std::move(label));
      }
      tuple_.push_back(found == column.labels.end() ? Subject::kOther : found->second);
    }
  }
  return plan.subject->Tuple(tuple_);
}

const Groups& Catalog::GroupsOf(Subject& subject, const Dimension& dimension) {
  return dimension.name_of ? subject.GroupsOf(dimension) : Threads();
}

const Groups& Catalog::Threads() {
  if (threads_.by_lane) return threads_;
  threads_.by_lane = true;
  for (const ThreadId thread : lane_threads_) {
    std::string name =
        thread == ThreadId::kNone ? "(no thread)" : DisplayName(program_.Thread(thread).name);
    if (name.empty() || threads_.by_name.contains(name)) {
      absl::StrAppend(&name, "#", static_cast<uint64_t>(thread));
    }
    threads_.of_key.push_back(threads_.Intern(std::move(name)));
  }
  threads_.of_key.resize(kMaxLanes + 1, threads_.Intern("(later threads)"));
  return threads_;
}

}  // namespace startrail::viewer
