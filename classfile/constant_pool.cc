#include "classfile/constant_pool.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr char kNoEntry = 0;
// The fixed bytes after each tag, by its number (JVMS 4.4); 0 where no tag has the number.
constexpr std::array<uint8_t, 21> kOperandBytes = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4,
                                                   4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

}  // namespace

absl::Status ConstantPool::Read(ByteReader& in) {
  using enum ConstantTag;
  const uint16_t count = in.U2();
  const std::string_view start = in.rest();
  entries_.assign(1, &kNoEntry);
  entries_.reserve(count);
  while (entries_.size() < count && in.ok()) {
    const char* const entry = in.rest().data();
    const uint8_t number = in.U1();
    const auto tag = static_cast<ConstantTag>(number);
    const size_t operand_bytes = number < kOperandBytes.size() ? kOperandBytes[number] : 0;
    if (operand_bytes == 0 && in.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("constant ", entries_.size(), " has an unknown tag"));
    }
    in.Take(tag == kUtf8 ? in.U2() : operand_bytes);
    entries_.push_back(entry);
    if (tag == kLong || tag == kDouble) entries_.push_back(&kNoEntry);
  }
  if (!in.ok() || entries_.size() != count) {
    return absl::InvalidArgumentError("the constant pool is cut short");
  }
  original_ = start.substr(0, start.size() - in.rest().size());
  return absl::OkStatus();
}

void ConstantPool::Write(std::string& out) const {
  PutU2(out, size());
  out += original_;
  out += added_;
}

bool ConstantPool::RefersOnlyToItself() const {
  using enum ConstantTag;
  for (size_t index = 1; index < entries_.size(); ++index) {
    const ConstantTag tag = Tag(index);
    if (tag < kClass) continue;
    // A method handle starts with its kind, and a dynamic entry with its bootstrap method.
    const bool is_pair = tag >= kFieldRef && tag <= kNameAndType;
    const bool is_dynamic = tag == kDynamic || tag == kInvokeDynamic;
    const uint16_t first = U2At(entries_[index] + (tag == kMethodHandle ? 2 : 1));
    if (!is_dynamic && first >= entries_.size()) return false;
    if ((is_pair || is_dynamic) && Operand(index, 1) >= entries_.size()) return false;
  }
  return true;
}

MemberRef ConstantPool::Member(uint16_t index) const {
  using enum ConstantTag;
  const ConstantTag tag = Tag(index);
  const bool has_owner = tag == kFieldRef || tag == kMethodRef || tag == kInterfaceMethodRef;
  if (!has_owner && tag != kDynamic && tag != kInvokeDynamic) return {};
  const std::string_view owner = has_owner ? ClassName(Operand(index, 0)) : std::string_view();
  const uint16_t name_and_type = Operand(index, 1);
  if (Tag(name_and_type) != kNameAndType) return {owner, {}, {}};
  return {owner, Utf8(Operand(name_and_type, 0)), Utf8(Operand(name_and_type, 1))};
}

uint16_t ConstantPool::AddUtf8(std::string_view text) {
  const absl::string_view key(text.data(), text.size());
  if (const auto known = texts_.find(key); known != texts_.end()) return known->second;
  if (text.size() > kMaxU2 || room() == 0) return Overflow();
  PutU1(added_, static_cast<uint8_t>(ConstantTag::kUtf8));
  PutU2(added_, text.size());
  added_ += text;
  return texts_[key] = EndEntry();
}

uint16_t ConstantPool::AddInteger(uint32_t value) {
  return AddShort(ConstantTag::kInteger, value, 4);
}

uint16_t ConstantPool::AddClass(std::string_view name) {
  return AddShort(ConstantTag::kClass, AddUtf8(name), 2);
}

uint16_t ConstantPool::AddMember(ConstantTag tag, const MemberRef& member) {
  const uint32_t owner = AddClass(member.owner);
  const uint32_t name = AddUtf8(member.name);
  const uint32_t descriptor = AddUtf8(member.descriptor);
  const uint32_t name_and_type = AddShort(ConstantTag::kNameAndType, name << 16 | descriptor, 4);
  return AddShort(tag, owner << 16 | name_and_type, 4);
}

uint16_t ConstantPool::AddNumberedMember(size_t number, ConstantTag tag, const MemberRef& member) {
  if (number >= numbered_members_.size()) numbered_members_.resize(2 * number + 1);
  uint16_t& index = numbered_members_[number];
  if (index == 0) index = AddMember(tag, member);
  return index;
}

uint16_t ConstantPool::AddShort(ConstantTag tag, uint32_t value, int bytes) {
  uint16_t& index = shorts_[static_cast<uint64_t>(tag) << 32 | value];
  if (index != 0) return index;
  if (room() == 0) return Overflow();
  PutU1(added_, static_cast<uint8_t>(tag));
  if (bytes == 4) PutU2(added_, value >> 16);
  PutU2(added_, value);
  return index = EndEntry();
}

uint16_t ConstantPool::Overflow() {
  overflowed_ = true;
  return 0;
}

uint16_t ConstantPool::EndEntry() {
  added_ends_.push_back(added_.size());
  return size() - 1;
}

void ConstantPool::ShrinkTo(size_t size) {
  overflowed_ = false;
  if (size >= this->size()) return;
  added_ends_.resize(size - std::min(size, entries_.size()));
  added_.resize(added_ends_.empty() ? 0 : added_ends_.back());
  const auto is_gone = [&](const auto& entry) { return entry.second >= size; };
  absl::erase_if(texts_, is_gone);
  absl::erase_if(shorts_, is_gone);
  numbered_members_.clear();
}

}  // namespace startrail
