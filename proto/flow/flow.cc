#include "proto/flow/flow.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/varint.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

constexpr int kOperandsShift = 5;
constexpr uint64_t kMaxU16 = std::numeric_limits<uint16_t>::max();

PathOutline OutlineOf(const Path& path) {
  const auto method = static_cast<uint64_t>(path.method);
  if (method > UINT32_MAX || path.instructions > kMaxU16) return {};
  return {static_cast<uint32_t>(method),
          static_cast<uint16_t>(path.instructions),
          path.enters(),
          path.returns(),
          static_cast<uint8_t>(OperandWords(path.operands)),
          path.allocates(),
          path.has_call_receiver(),
          path.allocates() || path.has_call_receiver() || path.has_entry_receiver()};
}

}  // namespace

std::string EncodeFlowNodes(std::span<const FlowNode> nodes) {
  std::string out;
  uint16_t previous_offset = 0;
  for (const FlowNode& node : nodes) {
    AppendVarint(out, node.parent);
    AppendVarint(out, static_cast<uint16_t>(node.offset - previous_offset));
    AppendVarint(out, node.length);
    AppendVarint(out, node.flags | static_cast<uint32_t>(node.operands) << kOperandsShift);
    previous_offset = node.offset;
  }
  return out;
}

absl::Status FlowTables::Add(MethodId method, uint64_t first_token,
                             std::string_view encoded_nodes) {
  if (method == MethodId::kNone || first_token == 0 || first_token > size() + kMaxTokenGap) {
    return absl::DataLossError("a flow table has an impossible method or first token");
  }
  std::vector<Path> table;
  uint16_t offset = 0;
  while (!encoded_nodes.empty()) {
    std::array<uint64_t, 4> numbers{};
    for (uint64_t& number : numbers) {
      const std::optional<uint64_t> taken = TakeVarint(encoded_nodes);
      if (!taken) return absl::DataLossError("a flow table is cut short");
      number = *taken;
    }
    const auto [parent, offset_step, length, bits] = numbers;
    if (parent > table.size() || offset_step > kMaxU16 || length > kMaxU16 ||
        bits >> kOperandsShift > static_cast<uint64_t>(Operands::kSwitchKey)) {
      return absl::DataLossError("a flow table has an impossible node");
    }
    Path path;
    path.parent = parent;
    path.offset = offset += offset_step;
    path.length = length;
    path.flags = bits & ((1U << kOperandsShift) - 1);
    path.operands = static_cast<Operands>(bits >> kOperandsShift);
    path.instructions = length + (parent == 0 ? 0 : table[table.size() - parent].instructions);
    path.first_token = first_token;
    path.method = method;
    table.push_back(path);
  }
  if (table.size() <= kReturnNode || first_token + table.size() > kMaxToken + 1) {
    return absl::DataLossError("a flow table has an impossible size");
  }
  paths_.GrowTo(first_token + table.size());
  outlines_.GrowTo(size());
  for (size_t i = 0; i < table.size(); ++i) {
    // The parts of a split trace repeat tables, and frames keep tokens, so none may change.
    const Path& old = paths_[first_token + i];
    if (old.method != MethodId::kNone) {
      return old.method == method && old.first_token == first_token
                 ? absl::OkStatus()
                 : absl::DataLossError("two flow tables share a token");
    }
  }
  std::copy(table.begin(), table.end(), &paths_[first_token]);
  std::ranges::transform(table, &outlines_[first_token], OutlineOf);
  return absl::OkStatus();
}

void FlowTables::Forget(Token first_token) {
  if (Find(first_token) == nullptr) return;
  const Token end = EndOf(first_token);
  paths_.Clear(first_token, end);
  outlines_.Clear(first_token, end);
}

Token FlowTables::EndOf(Token first_token) const {
  Token end = first_token;
  while (end < size() && paths_[end].first_token == first_token) ++end;
  return end;
}

}  // namespace startrail
