// A class file's constant pool. It only grows, so the indexes in untouched bytes stay valid.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "classfile/bytes.h"

namespace startrail {

enum class ConstantTag : uint8_t {
  kNone = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat,
  kLong,
  kDouble,
  kClass,
  kString,
  kFieldRef,
  kMethodRef,
  kInterfaceMethodRef,
  kNameAndType,
  kMethodHandle = 15,
  kMethodType,
  kDynamic,
  kInvokeDynamic,
  kModule,
  kPackage,
};

struct MemberRef {
  std::string_view owner;  // empty for a dynamic call site or constant
  std::string_view name;
  std::string_view descriptor;
};

// A lookup with a wrong index or of the wrong kind gives an empty result, as does one of an added
// entry, which the original bytes cannot mean. Text is modified UTF-8.
class ConstantPool {
 public:
  absl::Status Read(ByteReader& in);
  void Write(std::string& out) const;

  // Whether no entry has an index past the end.
  bool RefersOnlyToItself() const;

  ConstantTag Tag(uint16_t index) const {
    return index < entries_.size() ? static_cast<ConstantTag>(*entries_[index])
                                   : ConstantTag::kNone;
  }
  std::string_view Utf8(uint16_t index) const {
    if (Tag(index) != ConstantTag::kUtf8) return {};
    return {entries_[index] + 3, Operand(index, 0)};
  }
  std::string_view ClassName(uint16_t index) const {
    return Tag(index) == ConstantTag::kClass ? Utf8(Operand(index, 0)) : std::string_view();
  }
  MemberRef Member(uint16_t index) const;
  // The index of a member's class.
  uint16_t OwnerIndex(uint16_t index) const {
    return Tag(index) == ConstantTag::kNone ? 0 : Operand(index, 0);
  }

  // These give 0 when the pool is full, and set overflowed().
  uint16_t AddUtf8(std::string_view text);
  uint16_t AddInteger(uint32_t value);
  uint16_t AddClass(std::string_view name);
  uint16_t AddMember(ConstantTag tag, const MemberRef& member);
  // The same, but faster for a member that comes often. `number` is small, and stands for it alone.
  uint16_t AddNumberedMember(size_t number, ConstantTag tag, const MemberRef& member);

  size_t size() const { return entries_.size() + added_ends_.size(); }
  size_t room() const { return kMaxU2 - size(); }
  bool overflowed() const { return overflowed_; }
  // Forgets what was added since the pool had `size` entries.
  void ShrinkTo(size_t size);

 private:
  // The nth two bytes after the entry's tag.
  uint16_t Operand(uint16_t index, size_t n) const { return U2At(entries_[index] + 1 + 2 * n); }
  // For an entry with `bytes` of `value` after its tag.
  uint16_t AddShort(ConstantTag tag, uint32_t value, int bytes);
  uint16_t Overflow();
  uint16_t EndEntry();

  std::string_view original_;
  std::vector<const char*> entries_;  // at their tags; a kNone at 0 and after wide entries
  std::string added_;
  std::vector<uint32_t> added_ends_;
  // The indexes of added entries.
  absl::flat_hash_map<std::string, uint16_t> texts_;
  absl::flat_hash_map<uint64_t, uint16_t> shorts_;
  std::vector<uint16_t> numbered_members_;
  bool overflowed_ = false;
};

}  // namespace startrail
