// A class file's constant pool. It only grows, so the indexes in untouched bytes stay valid.
#pragma once

#include <cstdint>
#include <deque>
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
  ConstantPool() = default;
  // Entries point into `added_`, which a move keeps in place and a copy would not.
  ConstantPool(ConstantPool&&) = default;
  ConstantPool& operator=(ConstantPool&&) = default;

  absl::Status Read(ByteReader& in);
  void Write(std::string& out) const;

  // Whether no entry has an index past the end.
  bool RefersOnlyToItself() const;

  ConstantTag Tag(uint16_t index) const {
    if (index >= original_size_ || entries_[index].empty()) return ConstantTag::kNone;
    return static_cast<ConstantTag>(entries_[index].front());
  }
  std::string_view Utf8(uint16_t index) const;
  std::string_view ClassName(uint16_t index) const;
  MemberRef Member(uint16_t index) const;
  // The index of a member's class.
  uint16_t OwnerIndex(uint16_t index) const { return Body(index, Tag(index)).U2(); }

  // These give 0 when the pool is full, and set overflowed().
  uint16_t AddUtf8(std::string_view text);
  uint16_t AddInteger(uint32_t value);
  uint16_t AddClass(std::string_view name);
  uint16_t AddMember(ConstantTag tag, const MemberRef& member);

  size_t size() const { return entries_.size(); }
  size_t room() const { return kMaxU2 - entries_.size(); }
  bool overflowed() const { return overflowed_; }
  // Forgets what was added since the pool had `size` entries.
  void ShrinkTo(size_t size);

 private:
  // The bytes after the tag, or nothing if the entry has another tag.
  ByteReader Body(uint16_t index, ConstantTag tag) const {
    const bool found = tag != ConstantTag::kNone && Tag(index) == tag;
    return ByteReader(found ? entries_[index].substr(1) : std::string_view());
  }
  uint16_t AddIndexes(ConstantTag tag, std::initializer_list<uint16_t> indexes);
  uint16_t Add(std::string entry);

  std::string_view original_;
  size_t original_size_ = 0;               // in entries
  std::vector<std::string_view> entries_;  // with their tags; empty at 0 and after wide entries
  std::deque<std::string> added_;
  absl::flat_hash_map<std::string_view, uint16_t> added_indexes_;
  bool overflowed_ = false;
};

}  // namespace startrail
