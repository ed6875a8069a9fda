// The outer structure of a class file (JVMS chapter 4). Attributes stay bytes until asked for.
//
//   absl::StatusOr<ClassFile> file = ParseClassFile(bytes);  // `bytes` must outlive it
//   for (const Member& method : file->methods) {
//     if (const Attribute* attribute = file->Find(method.attributes, "Code")) {
//       absl::StatusOr<Code> code = ParseCode(attribute->bytes);  // see code.h
//     }
//   }
//   std::string same_bytes = WriteClassFile(*file);
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "classfile/bytes.h"
#include "classfile/constant_pool.h"

namespace startrail {

enum AccessFlag : uint16_t {
  kAccPublic = 0x1,
  kAccPrivate = 0x2,
  kAccStatic = 0x8,
  kAccFinal = 0x10,
  kAccSynchronized = 0x20,
  kAccBridge = 0x40,
  kAccTransient = 0x80,
  kAccNative = 0x100,
  kAccInterface = 0x200,
  kAccAbstract = 0x400,
  kAccSynthetic = 0x1000,
};

struct Attribute {
  uint16_t name_index = 0;
  std::string_view bytes;
};

// A field or a method.
struct Member {
  uint16_t access_flags = 0;
  uint16_t name_index = 0;
  uint16_t descriptor_index = 0;
  std::vector<Attribute> attributes;
};

struct ClassFile {
  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  ConstantPool pool;
  uint16_t access_flags = 0;
  uint16_t this_class = 0;
  uint16_t super_class = 0;
  std::vector<uint16_t> interfaces;
  std::vector<Member> fields;
  std::vector<Member> methods;
  std::vector<Attribute> attributes;
  std::deque<std::string> kept;

  // In internal form: a/b/C$D.
  std::string_view name() const { return pool.ClassName(this_class); }
  std::string_view NameOf(const Member& member) const { return pool.Utf8(member.name_index); }
  std::string_view DescriptorOf(const Member& member) const {
    return pool.Utf8(member.descriptor_index);
  }
  const Attribute* Find(const std::vector<Attribute>& among, std::string_view attribute) const;
  // Whether each has a name, and those that only name constants stay inside the pool.
  bool AreSound(const std::vector<Attribute>& among) const;
  // Empty if the class does not name one.
  std::string_view SourceFile() const;
  // Their types, as descriptors. `attribute` may also be RuntimeInvisibleAnnotations.
  std::vector<std::string_view> AnnotationsIn(
      const std::vector<Attribute>& among,
      std::string_view attribute = "RuntimeVisibleAnnotations") const;
  // Whether the member has this run-time annotation, given as a descriptor.
  bool HasAnnotation(const Member& member, std::string_view annotation) const;
  // Replaces the body of an attribute that the member has.
  void Replace(Member& member, std::string_view attribute, std::string bytes);
};

absl::StatusOr<ClassFile> ParseClassFile(std::string_view bytes);
std::string WriteClassFile(const ClassFile& file);

std::vector<Attribute> ReadAttributes(ByteReader& in);
void WriteAttributes(const std::vector<Attribute>& attributes, std::string& out);

}  // namespace startrail
