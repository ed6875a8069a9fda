#include "agent/instrument/value_probes.h"

#include <algorithm>

namespace startrail {
namespace {

// ... -> ..., object, bits
void PushValue(std::string_view type, uint32_t local, ProbeWriter& out) {
  const SlotType::Tag tag = SlotType::OfDescriptor(type).tag;
  if (tag != SlotType::kObject) out.Op(Opcode::kAconstNull);
  out.Load(tag, local);
  if (tag == SlotType::kObject) out.Op(Opcode::kLconst0);
  if (tag == SlotType::kInt) out.Op(Opcode::kI2l);
  if (tag == SlotType::kFloat) out.Call(ProbeCall::kFloatBits);
  if (tag == SlotType::kDouble) out.Call(ProbeCall::kDoubleBits);
}

}  // namespace

void WriteValueProbes(std::span<const std::string_view> types, uint32_t local, bool is_result,
                      ProbeWriter& out) {
  // Three slots for each value, two constants, and one more slot to compute the last.
  out.ReserveStack(3 * kValuesAtOnce + 3);
  do {
    const size_t count = std::min<size_t>(types.size(), kValuesAtOnce);
    int32_t kinds = is_result ? kValueIsResult : 0;
    for (size_t i = 0; i < count; ++i) {
      PushValue(types[i], local, out);
      local += SlotsOf(types[i]);
      kinds |= (types[i].size() == 1 ? types[i].front() : 'L') << 8 * i;
    }
    for (size_t i = count; i < kValuesAtOnce; ++i) {
      out.Op(Opcode::kAconstNull);
      out.Op(Opcode::kLconst0);
    }
    out.PushInt(kinds);
    out.PushMethod();
    out.Call(ProbeCall::kValues);
    types = types.subspan(count);
  } while (!types.empty());
}

}  // namespace startrail
