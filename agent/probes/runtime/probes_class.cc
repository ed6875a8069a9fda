#include "agent/probes/runtime/probes_class.h"

#include <string_view>

#include "classfile/bytes.h"

namespace startrail {
namespace {

constexpr char kBytes[] =
#include "agent/probes/runtime/probes_class.inc"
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

}  // namespace

std::string ProbesClassFile(int java_version) {
  std::string bytes(kBytes, sizeof(kBytes) - 1);
  if (java_version < 19) Rename(bytes, "currentCarrierThread", "currentThread");
  if (java_version < 13) {
    Rename(bytes, "Ljdk/internal/vm/annotation/Hidden;", "Ljava/lang/invoke/LambdaForm$Hidden;");
  }
  return bytes;
}

}  // namespace startrail
