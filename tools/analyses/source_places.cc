#include "tools/analyses/source_places.h"

#include <tuple>

#include "classfile/names.h"

namespace startrail {

std::vector<uint32_t> LineNumbers(const ClassFile& file, const Code& code) {
  std::vector<uint32_t> lines(code.instructions.size());
  // A method may have several tables, each in any order.
  for (const Attribute& attribute : code.attributes) {
    if (file.pool.Utf8(attribute.name_index) != "LineNumberTable") continue;
    ByteReader table(attribute.bytes);
    for (int left = table.U2(); left > 0 && table.ok(); --left) {
      const int first = IndexAt(code.instructions, table.U2());
      const uint16_t line = table.U2();
      if (first >= 0) lines[first] = line;
    }
  }
  for (size_t i = 1; i < lines.size(); ++i) {
    if (lines[i] == 0) lines[i] = lines[i - 1];
  }
  return lines;
}

std::string SourcePathOf(const ClassFile& file) {
  const std::string name = ToUtf8(file.name());
  const size_t simple = name.rfind('/') + 1;
  // It should be a bare name. Folders in it must not lead a tool out of the source tree.
  std::string source = ToUtf8(file.SourceFile());
  source.erase(0, source.find_last_of("/\\") + 1);
  if (source.find_first_not_of('.') == std::string::npos) {
    source = name.substr(simple, name.find('$', simple + 1) - simple) + ".java";
  }
  return name.substr(0, simple) + source;
}

std::string SourcePlace::FileAndLine() const {
  return line == 0 ? "" : path.substr(path.rfind('/') + 1) + ":" + std::to_string(line);
}

bool SourcePlace::operator<(const SourcePlace& other) const {
  return std::tie(method.name, method.descriptor, offset) <
         std::tie(other.method.name, other.method.descriptor, other.offset);
}

SourcePlace PlaceOf(const Program& program, Site site) {
  if (site.method == MethodId::kNone) return {};
  SourcePlace place{LabelFor(LabelKind::kMethod, StableName(program.ClassOf(site.method)),
                             program.Method(site.method)),
                    site.offset};
  const MethodCode* code = program.CodeOf(site.method);
  if (code == nullptr) return place;
  place.path = SourcePathOf(*code->file);
  const int index = IndexAt(code->instructions, static_cast<int64_t>(site.offset));
  if (index >= 0) place.line = LineNumbers(*code->file, *code)[index];
  return place;
}

}  // namespace startrail
