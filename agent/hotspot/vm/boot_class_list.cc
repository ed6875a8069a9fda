#include "agent/hotspot/vm/boot_class_list.h"

#include <utility>

namespace startrail {

BootClassList::BootClassList(Navigator& navigator)
    : methods_(navigator),
      loaders_(navigator.structs().StaticField("ClassLoaderDataGraph", "_head")),
      next_loader_(navigator.Offset({"ClassLoaderData"}, "_next")),
      first_class_(navigator.Offset({"ClassLoaderData"}, "_klasses")),
      next_class_(navigator.Offset({"Klass"}, "_next_link")),
      name_(navigator.Offset({"Klass"}, "_name")),
      method_array_(navigator.Offset({"InstanceKlass"}, "_methods")),
      array_length_(navigator.Offset({"Array<int>"}, "_length")),
      array_items_(navigator.Offset({"Array<Method*>"}, "_data")) {}

std::optional<BootClassList> BootClassList::Find(const VmStructs& structs) {
  Navigator navigator(structs);
  const BootClassList list(navigator);
  return navigator.failed() || list.loaders_ == nullptr ? std::nullopt : std::optional(list);
}

// Both lists have the newest first.
std::vector<Address> BootClassList::TakeNew() {
  auto loader = ReadAt<Address>(loaders_);
  if (loader == nullptr) return {};
  while (const auto older = ReadAt<Address>(loader, next_loader_)) loader = older;
  std::vector<Address> added;
  const Address known = std::exchange(newest_, ReadAt<Address>(loader, first_class_));
  for (Address type = newest_; type != known && type != nullptr;
       type = ReadAt<Address>(type, next_class_))
    added.push_back(type);
  return added;
}

std::string_view BootClassList::NameOf(Address type) const {
  const auto name = ReadAt<Address>(type, name_);
  return name == nullptr ? "" : methods_.TextOf(name);
}

std::vector<Address> BootClassList::MethodsOf(Address type) const {
  const auto array = ReadAt<Address>(type, method_array_);
  const auto* first = reinterpret_cast<const Address*>(array + array_items_);
  return {first, first + ReadAt<int32_t>(array, array_length_)};
}

}  // namespace startrail
