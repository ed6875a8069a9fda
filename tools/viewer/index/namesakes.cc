#include "tools/viewer/index/namesakes.h"

#include "absl/strings/str_cat.h"
#include "base/checksum.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {

std::string Namesakes::KeyOf(ClassId id) const {
  const ClassInfo& info = program_.Class(id);
  // A lambda's class is named after what its code calls.
  if (!info.known || (info.hidden && !info.has_class_file)) return "";
  const char* const space = info.library ? "library " : "own ";
  return space + ClassName(program_, id);
}

std::string Namesakes::KeyOf(MethodId id) const {
  const std::string owner = KeyOf(program_.Method(id).class_id);
  const MethodInfo& method = program_.Method(id);
  return owner.empty() ? owner : absl::StrCat(owner, ".", method.name, method.descriptor);
}

template <typename Id>
Id Namesakes::Find(Id id, Firsts<Id>& firsts) {
  return firsts.recent.Get(id, [&](Id /*id*/) {
    const std::string key = KeyOf(id);
    if (key.empty()) return id;
    const Id first = firsts.by_hash.try_emplace(ChecksumOf(key), id).first->second;
    return first == id || KeyOf(first) == key ? first : id;
  });
}

MethodId Namesakes::First(MethodId id) { return Find(id, methods_); }
ClassId Namesakes::First(ClassId id) { return Find(id, classes_); }

uint64_t Namesakes::First(std::string_view entity, uint64_t id) {
  if (entity == "Method") return static_cast<uint64_t>(First(MethodId{id}));
  return entity == "Class" ? static_cast<uint64_t>(First(ClassId{id})) : id;
}

uint64_t Namesakes::FirstSite(uint64_t site) {
  return PackSite(First(MethodOfSite(site)), std::nullopt) | site % (1U << kSiteOffsetBits);
}

ClassId Namesakes::Receiver(ClassId id) {
  if (receiver_numbers_.contains(id)) return id;
  Receivers& receivers = receivers_[ChecksumOf(ClassName(program_, id))];
  if (receivers.count == kMaxReceivers) return receivers.last;
  receiver_numbers_[id] = ++receivers.count;
  return receivers.last = id;
}

std::string Namesakes::ReceiverName(ClassId id) const {
  const auto found = receiver_numbers_.find(id);
  const size_t number = found == receiver_numbers_.end() ? 1 : found->second;
  std::string name = ClassName(program_, id);
  if (number > 1) absl::StrAppend(&name, "#", number, number == kMaxReceivers ? " and later" : "");
  return name;
}

}  // namespace startrail::viewer
