#include "agent/hotspot/vm/method_reader.h"

namespace startrail {
namespace {

// The flags that the JVM specification gives to methods. HotSpot has more in the same field.
constexpr uint16_t kMethodFlags = 0x1dff;

}  // namespace

MethodReader::MethodReader(Navigator& navigator)
    : access_flags_(navigator.Offset({"Method"}, "_access_flags")),
      const_method_(navigator.Offset({"Method"}, "_constMethod")),
      code_(navigator.Size("ConstMethod")),
      code_size_(navigator.Offset({"ConstMethod"}, "_code_size")),
      name_index_(navigator.Offset({"ConstMethod"}, "_name_index")),
      signature_index_(navigator.Offset({"ConstMethod"}, "_signature_index")),
      constants_(navigator.Offset({"ConstMethod"}, "_constants")),
      first_constant_(navigator.Size("ConstantPool")),
      pool_holder_(navigator.Offset({"ConstantPool"}, "_pool_holder")),
      java_mirror_(navigator.Offset({"Klass"}, "_java_mirror")),
      class_name_(navigator.Offset({"Klass"}, "_name")),
      symbol_length_(navigator.Offset({"Symbol"}, "_length")),
      symbol_body_(navigator.Offset({"Symbol"}, "_body")) {}

RunningMethod MethodReader::Read(Address method) const {
  const auto record = ReadAt<Address>(method, const_method_);
  const Address constants = ReadAt<Address>(record, constants_) + first_constant_;
  const auto text = [&](uint64_t field) {
    return TextOf(ReadAt<Address>(constants, ReadAt<uint16_t>(record, field) * sizeof(Address)));
  };
  return {text(name_index_), text(signature_index_),
          static_cast<uint16_t>(ReadAt<uint16_t>(method, access_flags_) & kMethodFlags),
          CodeOf(method)};
}

std::string_view MethodReader::CodeOf(Address method) const {
  const auto record = ReadAt<Address>(method, const_method_);
  return {record + code_, ReadAt<uint16_t>(record, code_size_)};
}

std::string_view MethodReader::ClassNameOf(Address method) const {
  for (const uint64_t link : {const_method_, constants_, pool_holder_, class_name_}) {
    method = ReadAt<Address>(method, link);
  }
  return TextOf(method);
}

Address MethodReader::ClassSlotOf(Address method) const {
  for (const uint64_t link : {const_method_, constants_, pool_holder_, java_mirror_}) {
    method = ReadAt<Address>(method, link);
  }
  return method;
}

}  // namespace startrail
