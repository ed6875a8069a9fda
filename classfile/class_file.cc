#include "classfile/class_file.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr int kMaxAnnotationNesting = 64;
constexpr int kUsualAttributes = 8;

std::vector<Member> ReadMembers(ByteReader& in) {
  std::vector<Member> members;
  for (int left = in.U2(); left > 0 && in.ok(); --left) {
    members.push_back({in.U2(), in.U2(), in.U2(), ReadAttributes(in)});
  }
  return members;
}

void WriteMembers(const std::vector<Member>& members, std::string& out) {
  PutU2(out, members.size());
  for (const Member& member : members) {
    PutU2(out, member.access_flags);
    PutU2(out, member.name_index);
    PutU2(out, member.descriptor_index);
    WriteAttributes(member.attributes, out);
  }
}

// Skips a counted list of annotation values, each with a name before it or without.
void SkipValues(ByteReader& in, bool named, int nesting) {
  if (nesting > kMaxAnnotationNesting) in.Take(in.rest().size() + 1);
  for (int left = in.U2(); left > 0 && in.ok(); --left) {
    if (named) in.U2();
    const auto tag = static_cast<char>(in.U1());
    if (tag != '[') in.Take(tag == 'e' ? 4 : 2);
    if (tag == '[' || tag == '@') SkipValues(in, tag == '@', nesting + 1);
  }
}

// An index past the end of the pool would become valid as the pool grows.
bool NamesAreText(const ClassFile& file, const std::vector<Member>& members) {
  return std::ranges::all_of(members, [&](const Member& member) {
    return file.pool.Tag(member.name_index) == ConstantTag::kUtf8 &&
           file.pool.Tag(member.descriptor_index) == ConstantTag::kUtf8 &&
           file.AreSound(member.attributes);
  });
}

}  // namespace

bool ClassFile::AreSound(const std::vector<Attribute>& among) const {
  return std::ranges::all_of(among, [&](const Attribute& attribute) {
    const std::string_view name = pool.Utf8(attribute.name_index);
    const bool is_list =
        name == "Exceptions" || name == "NestMembers" || name == "PermittedSubclasses";
    if (is_list || name == "SourceFile" || name == "Signature" || name == "NestHost" ||
        name == "EnclosingMethod") {
      ByteReader indexes(attribute.bytes);
      if (is_list) indexes.U2();
      while (!indexes.rest().empty()) {
        if (indexes.U2() >= pool.size()) return false;
      }
    }
    return pool.Tag(attribute.name_index) == ConstantTag::kUtf8;
  });
}

std::vector<Attribute> ReadAttributes(ByteReader& in) {
  std::vector<Attribute> attributes;
  int left = in.U2();
  attributes.reserve(std::min(left, kUsualAttributes));
  for (; left > 0 && in.ok(); --left) {
    attributes.push_back({in.U2(), in.Take(in.U4())});
  }
  return attributes;
}

void WriteAttributes(const std::vector<Attribute>& attributes, std::string& out) {
  PutU2(out, attributes.size());
  for (const Attribute& attribute : attributes) {
    PutU2(out, attribute.name_index);
    PutU4(out, attribute.bytes.size());
    out += attribute.bytes;
  }
}

const Attribute* ClassFile::Find(const std::vector<Attribute>& among,
                                 std::string_view attribute) const {
  for (const Attribute& candidate : among) {
    if (pool.Utf8(candidate.name_index) == attribute) return &candidate;
  }
  return nullptr;
}

std::string_view ClassFile::SourceFile() const {
  const Attribute* source = Find(attributes, "SourceFile");
  return source == nullptr ? std::string_view() : pool.Utf8(ByteReader(source->bytes).U2());
}

std::vector<std::string_view> ClassFile::AnnotationsIn(const std::vector<Attribute>& among,
                                                       std::string_view attribute) const {
  std::vector<std::string_view> types;
  const Attribute* annotations = Find(among, attribute);
  if (annotations == nullptr) return types;
  ByteReader in(annotations->bytes);
  for (int left = in.U2(); left > 0 && in.ok(); --left) {
    types.push_back(pool.Utf8(in.U2()));
    SkipValues(in, /*named=*/true, 0);
  }
  return types;
}

bool ClassFile::HasAnnotation(const Member& member, std::string_view annotation) const {
  return std::ranges::count(AnnotationsIn(member.attributes), annotation) != 0;
}

void ClassFile::Replace(Member& member, std::string_view attribute, std::string bytes) {
  const Attribute* old = Find(member.attributes, attribute);
  member.attributes[old - member.attributes.data()].bytes = kept.emplace_back(std::move(bytes));
}

absl::StatusOr<ClassFile> ParseClassFile(std::string_view bytes) {
  ByteReader in(bytes);
  if (in.U4() != kMagic) return absl::InvalidArgumentError("the magic number is wrong");
  ClassFile file;
  file.minor_version = in.U2();
  file.major_version = in.U2();
  if (absl::Status status = file.pool.Read(in); !status.ok()) return status;
  file.access_flags = in.U2();
  file.this_class = in.U2();
  file.super_class = in.U2();
  for (int left = in.U2(); left > 0 && in.ok(); --left) file.interfaces.push_back(in.U2());
  file.fields = ReadMembers(in);
  file.methods = ReadMembers(in);
  file.attributes = ReadAttributes(in);
  if (!in.ok()) return absl::InvalidArgumentError("the class file is cut short");
  if (!in.rest().empty()) return absl::InvalidArgumentError("bytes follow the class file's end");
  if (file.name().empty()) return absl::InvalidArgumentError("the class has no name");
  const auto is_class = [&](uint16_t index) { return file.pool.Tag(index) == ConstantTag::kClass; };
  if (!file.pool.RefersOnlyToItself() || (file.super_class != 0 && !is_class(file.super_class)) ||
      !std::ranges::all_of(file.interfaces, is_class) || !NamesAreText(file, file.fields) ||
      !NamesAreText(file, file.methods) || !file.AreSound(file.attributes)) {
    return absl::InvalidArgumentError("it names a constant that is missing or of the wrong kind");
  }
  return file;
}

std::string WriteClassFile(const ClassFile& file) {
  std::string out;
  PutU4(out, kMagic);
  PutU2(out, file.minor_version);
  PutU2(out, file.major_version);
  file.pool.Write(out);
  PutU2(out, file.access_flags);
  PutU2(out, file.this_class);
  PutU2(out, file.super_class);
  PutU2(out, file.interfaces.size());
  for (const uint16_t interface : file.interfaces) PutU2(out, interface);
  WriteMembers(file.fields, out);
  WriteMembers(file.methods, out);
  WriteAttributes(file.attributes, out);
  return out;
}

}  // namespace startrail
