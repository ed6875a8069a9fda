#include "agent/runtime/probes_class.h"

#include <string_view>

#include "classfile/class_file.h"
#include "classfile/opcodes.h"

namespace startrail {
namespace {

constexpr char kBytes[] =
#include "agent/runtime/probes_class.inc"
    ;

std::string Utf8Constant(std::string_view text) {
  std::string constant;
  PutU2(constant, text.size());
  return constant += text;
}

void Rename(std::string& bytes, std::string_view from, std::string_view to) {
  const std::string old = Utf8Constant(from);
  bytes.replace(bytes.find(old), old.size(), Utf8Constant(to));
}

// Only C2 should inline a probe. C1 would add a profile to each copy, which makes it several times
// slower than a call. It inlines no method with a jsr, not even one that is never reached.
void KeepFromC1Inlining(ClassFile& file) {
  constexpr uint16_t kLastVersionWithJsr = 49;
  constexpr size_t kLimitsBytes = 4;
  file.major_version = kLastVersionWithJsr;
  for (Member& method : file.methods) {
    if (!file.HasAnnotation(method, "Ljdk/internal/vm/annotation/ForceInline;")) continue;
    ByteReader in(file.Find(method.attributes, "Code")->bytes);
    std::string attribute(in.Take(kLimitsBytes));
    std::string code(in.Take(in.U4()));
    PutU1(code, static_cast<uint8_t>(Opcode::kJsr));
    PutU2(code, 0);
    PutU1(code, static_cast<uint8_t>(Opcode::kAthrow));
    PutU4(attribute, code.size());
    file.Replace(method, "Code", attribute.append(code).append(in.rest()));
  }
}

// A stack must run out at a method's entry, where it could without probes, and not half way through
// a finally block. So the graph's entry probe needs more of it than the others. Compiled code too
// checks for the room of an interpreter's frame, if that is more than a page.
void EnlargeEntryProbe(ClassFile& file) {
  constexpr uint16_t kLocals = 540;
  for (Member& method : file.methods) {
    if (file.pool.Utf8(method.name_index) != "graphEnter") continue;
    ByteReader in(file.Find(method.attributes, "Code")->bytes);
    std::string attribute;
    PutU2(attribute, in.U2());  // the operand stack
    in.U2();
    PutU2(attribute, kLocals);
    file.Replace(method, "Code", attribute.append(in.rest()));
  }
}

}  // namespace

std::string ProbesClassFile(int java_version) {
  std::string bytes(kBytes, sizeof(kBytes) - 1);
  if (java_version < 19) Rename(bytes, "currentCarrierThread", "currentThread");
  if (java_version < 12) {
    Rename(bytes, "getReference", "getObject");
    Rename(bytes, "getReferenceVolatile", "getObjectVolatile");
  }
  if (java_version < 13) {
    Rename(bytes, "Ljdk/internal/vm/annotation/Hidden;", "Ljava/lang/invoke/LambdaForm$Hidden;");
  }
  ClassFile file = ParseClassFile(bytes).value();
  KeepFromC1Inlining(file);
  EnlargeEntryProbe(file);
  return WriteClassFile(file);
}

}  // namespace startrail
