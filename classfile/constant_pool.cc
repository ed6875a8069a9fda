#include "classfile/constant_pool.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace startrail {

absl::Status ConstantPool::Read(ByteReader& in) {
  using enum ConstantTag;
  const uint16_t count = in.U2();
  const std::string_view start = in.rest();
  entries_.assign(1, {});
  entries_.reserve(count);
  while (entries_.size() < count && in.ok()) {
    const std::string_view entry = in.rest();
    const auto tag = static_cast<ConstantTag>(in.U1());
    switch (tag) {
      case kUtf8:
        in.Take(in.U2());
        break;
      case kClass:
      case kString:
      case kMethodType:
      case kModule:
      case kPackage:
        in.Take(2);
        break;
      case kMethodHandle:
        in.Take(3);
        break;
      case kInteger:
      case kFloat:
      case kFieldRef:
      case kMethodRef:
      case kInterfaceMethodRef:
      case kNameAndType:
      case kDynamic:
      case kInvokeDynamic:
        in.Take(4);
        break;
      case kLong:
      case kDouble:
        in.Take(8);
        break;
      default:
        if (!in.ok()) break;
        return absl::InvalidArgumentError(
            absl::StrCat("constant ", entries_.size(), " has an unknown tag"));
    }
    entries_.push_back(entry.substr(0, entry.size() - in.rest().size()));
    if (tag == kLong || tag == kDouble) entries_.emplace_back();
  }
  if (!in.ok() || entries_.size() != count) {
    return absl::InvalidArgumentError("the constant pool is cut short");
  }
  original_size_ = count;
  original_ = start.substr(0, start.size() - in.rest().size());
  return absl::OkStatus();
}

void ConstantPool::Write(std::string& out) const {
  PutU2(out, entries_.size());
  out += original_;
  for (const std::string& entry : added_) out += entry;
}

bool ConstantPool::RefersOnlyToItself() const {
  using enum ConstantTag;
  for (size_t index = 1; index < entries_.size(); ++index) {
    const ConstantTag tag = Tag(index);
    if (tag < kClass) continue;
    ByteReader body = Body(index, tag);
    if (tag == kMethodHandle) body.U1();                      // its kind
    if (tag == kDynamic || tag == kInvokeDynamic) body.U2();  // its bootstrap method
    while (!body.rest().empty()) {
      if (body.U2() >= entries_.size()) return false;
    }
  }
  return true;
}

std::string_view ConstantPool::Utf8(uint16_t index) const {
  ByteReader body = Body(index, ConstantTag::kUtf8);
  return body.Take(body.U2());
}

std::string_view ConstantPool::ClassName(uint16_t index) const {
  return Utf8(Body(index, ConstantTag::kClass).U2());
}

MemberRef ConstantPool::Member(uint16_t index) const {
  using enum ConstantTag;
  const ConstantTag tag = Tag(index);
  const bool has_owner = tag == kFieldRef || tag == kMethodRef || tag == kInterfaceMethodRef;
  if (!has_owner && tag != kDynamic && tag != kInvokeDynamic) return {};
  ByteReader body = Body(index, tag);
  const uint16_t owner = body.U2();
  ByteReader name_and_type = Body(body.U2(), kNameAndType);
  return {has_owner ? ClassName(owner) : std::string_view(), Utf8(name_and_type.U2()),
          Utf8(name_and_type.U2())};
}

uint16_t ConstantPool::AddUtf8(std::string_view text) {
  if (text.size() > kMaxU2) {
    overflowed_ = true;
    return 0;
  }
  std::string entry(1, static_cast<char>(ConstantTag::kUtf8));
  PutU2(entry, text.size());
  entry += text;
  return Add(std::move(entry));
}

uint16_t ConstantPool::AddInteger(uint32_t value) {
  std::string entry(1, static_cast<char>(ConstantTag::kInteger));
  PutU4(entry, value);
  return Add(std::move(entry));
}

uint16_t ConstantPool::AddClass(std::string_view name) {
  return AddIndexes(ConstantTag::kClass, {AddUtf8(name)});
}

uint16_t ConstantPool::AddMember(ConstantTag tag, const MemberRef& member) {
  return AddIndexes(tag, {AddClass(member.owner),
                          AddIndexes(ConstantTag::kNameAndType,
                                     {AddUtf8(member.name), AddUtf8(member.descriptor)})});
}

uint16_t ConstantPool::AddIndexes(ConstantTag tag, std::initializer_list<uint16_t> indexes) {
  std::string entry(1, static_cast<char>(tag));
  for (const uint16_t index : indexes) PutU2(entry, index);
  return Add(std::move(entry));
}

uint16_t ConstantPool::Add(std::string entry) {
  if (const auto known = added_indexes_.find(entry); known != added_indexes_.end()) {
    return known->second;
  }
  if (room() == 0) {
    overflowed_ = true;
    return 0;
  }
  const auto index = static_cast<uint16_t>(entries_.size());
  entries_.emplace_back(added_.emplace_back(std::move(entry)));
  added_indexes_.emplace(entries_.back(), index);
  return index;
}

void ConstantPool::ShrinkTo(size_t size) {
  while (entries_.size() > size && !added_.empty()) {
    added_indexes_.erase(entries_.back());
    entries_.pop_back();
    added_.pop_back();
  }
  overflowed_ = false;
}

}  // namespace startrail
