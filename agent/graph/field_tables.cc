#include "agent/graph/field_tables.h"

#include <algorithm>
#include <atomic>

#include "absl/strings/str_cat.h"
#include "agent/core/added_fields.h"
#include "base/varint.h"
#include "classfile/names.h"
#include "proto/graph/graph_words.h"

namespace startrail {

FieldTables::FieldTables(Session& session) : session_(session), offsets_(session.structs()) {
  sites_.GrowTo(kGraphSiteLimit);
  references_.GrowTo(kClassesInTable);
  session.classes().on_unload = [this](Retired& retired) { Forget(retired); };
}

uint32_t FieldTables::ReserveSites(MethodId method, const MethodBody& body) {
  Recorder& recorder = session_.recorder();
  const auto count = static_cast<uint32_t>(body.code.bytecode.size());
  std::unique_lock lock(mutex_);
  // A method keeps its sites when its class is retransformed.
  auto& reserved = methods_[method];
  if (reserved.first == 0 || reserved.second != count)
    reserved = {recorder.TakeGraphSites(count), count};
  const uint32_t first = reserved.first;
  if (first == 0) return 0;
  for (const Instruction& instruction : body.code.instructions) {
    const uint32_t site = first + instruction.offset;
    if (instruction.kind() != OpcodeKind::kField || uses_.contains(site)) continue;
    const MemberRef field = body.file->pool.Member(instruction.index);
    const bool is_static =
        instruction.opcode == Opcode::kGetstatic || instruction.opcode == Opcode::kPutstatic;
    auto& name =
        *names_.try_emplace(FieldName(field.owner, field.name, field.descriptor, is_static)).first;
    ++name.second;
    uses_[site] = {method, &name};
  }
  lock.unlock();
  // The last words of a graph that has ended keep their meaning.
  if (!recorder.graph_counters().ended)
    recorder.Emit(RecordId::kGraphSites, {method, first, count});
  return first;
}

void FieldTables::Forget(Retired& retired) {
  const std::lock_guard lock(mutex_);
  references_.Clear(retired.id, retired.id + 1);
  classes_.erase(ClassId{retired.id});
  for (Retired::Method& method : retired.methods) {
    const auto reserved = methods_.extract(method.id);
    if (reserved.empty() || reserved.mapped().first == 0) continue;
    std::tie(method.first_site, method.sites) = reserved.mapped();
    const uint32_t end = method.first_site + method.sites;
    for (auto use = uses_.lower_bound(method.first_site); use != uses_.end() && use->first < end;
         use = uses_.erase(use)) {
      auto& [name, sites] = *use->second.name;
      if (--sites == 0) names_.erase(names_.find(name));
    }
    sites_.Clear(method.first_site, end);
  }
}

const FieldTables::Fields& FieldTables::FieldsOf(Jni jni, jclass type) {
  const ClassId id = session_.classes().IdOf(jni, type);
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = classes_.find(id); known != classes_.end()) return *known->second;
  }
  const LocalFrame frame(jni);
  const Jvmti jvmti = session_.jvmti();
  auto fields = std::make_unique<Fields>(Fields{id, OrEmpty(jvmti.ClassSignature(type)), {}, {0}});
  ClassId super = ClassId::kNone;
  if (jclass superclass = jni.Superclass(type)) {
    const Fields& inherited = FieldsOf(jni, superclass);
    super = inherited.id;
    fields->references = inherited.references;
  }
  std::string names;
  std::string offsets;
  for (jfieldID field : OrEmpty(jvmti.ClassFields(type))) {
    const MemberInfo info = OrEmpty(jvmti.DescribeField(type, field));
    if (info.name.starts_with(kAddedFieldPrefix) && fields->signature.starts_with("Ljava/lang/"))
      continue;
    const bool is_static = (info.access_flags & kAccStatic) != 0;
    const bool is_weak = fields->signature == "Ljava/lang/ref/Reference;" &&
                         (info.name == "referent" || info.name == "discovered");
    const uint32_t offset = offsets_.Of(field, is_static);
    fields->declared.push_back({field, info.name, info.descriptor, offset, is_static, is_weak});
    if (!is_static && !is_weak && info.descriptor.find_first_of("L[") == 0)
      fields->references.insert(fields->references.end() - 1, offset);
    // Neither character can be in a field's name, and the second not in its descriptor either.
    absl::StrAppend(&names, ToUtf8(info.name), "/", ToUtf8(info.descriptor), ".");
    AppendVarint(offsets, offset << 2 | (is_weak ? 2 : 0) | (is_static ? 1 : 0));
  }
  // Before any other thread can find them. Those that race write the same table.
  session_.recorder().Emit(RecordId::kClassFields, {id, super, names, offsets});
  const std::lock_guard lock(mutex_);
  return *classes_.try_emplace(id, std::move(fields)).first->second;
}

template <typename Matches>
std::pair<jclass, const FieldTables::Field*> FieldTables::Find(Jni jni, jclass type, bool is_static,
                                                               Matches matches) {
  for (; type != nullptr; type = jni.Superclass(type)) {
    jni.AnnounceLocals(1);
    for (const Field& field : FieldsOf(jni, type).declared) {
      if (field.is_static == is_static && matches(field)) return {type, &field};
    }
    if (!is_static) continue;
    const std::vector<jclass> interfaces = OrEmpty(session_.jvmti().Interfaces(type));
    jni.AnnounceLocals(interfaces.size());
    for (jclass interface : interfaces) {
      if (const auto found = Find(jni, interface, is_static, matches); found.first != nullptr)
        return found;
    }
  }
  return {};
}

jobject FieldTables::Resolve(Jni jni, jclass type, jint site) {
  std::unique_lock lock(mutex_);
  const auto use = uses_.find(site);
  if (use == uses_.end()) return nullptr;
  const MethodId method = use->second.method;
  const FieldName& name = use->second.name->first;
  lock.unlock();
  const bool is_static = std::get<bool>(name);
  // A subclass may hide the field. A hidden class has another name by now, and no subclass.
  const std::string owner = absl::StrCat("L", std::get<0>(name), ";");
  for (jclass at = type; !is_static && at != nullptr; at = jni.Superclass(at)) {
    jni.AnnounceLocals(1);
    if (FieldsOf(jni, at).signature != owner) continue;
    type = at;
    break;
  }
  const auto [declaring, field] = Find(jni, type, is_static, [&](const Field& candidate) {
    return candidate.name == std::get<1>(name) && candidate.descriptor == std::get<2>(name);
  });
  if (field == nullptr) return nullptr;
  const std::atomic_ref offset(sites_[site].offset);
  if (offset == 0) {
    session_.recorder().Emit(RecordId::kFieldSite,
                             {method, site, FieldsOf(jni, declaring).id, field->offset});
    lock.lock();  // or Forget could give back the page under it
    offset = field->offset | (field->is_weak ? kWeak : 0);
  }
  return declaring;
}

jlong FieldTables::Describe(Jni jni, jclass type) {
  const Fields& fields = FieldsOf(jni, type);
  const uint32_t* const references = fields.references.data();
  if (const auto id = static_cast<size_t>(fields.id); id < kClassesInTable)
    std::atomic_ref<const uint32_t*>(references_[id]).store(references);
  return static_cast<jlong>(reinterpret_cast<intptr_t>(references));
}

jclass FieldTables::Declaring(Jni jni, jclass owner, jfieldID field) {
  const auto is_it = [&](const Field& candidate) { return candidate.id == field; };
  return Find(jni, owner, /*is_static=*/true, is_it).first;
}

}  // namespace startrail
