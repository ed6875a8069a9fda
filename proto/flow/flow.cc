#include "proto/flow/flow.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/varint.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

constexpr int kOperandsShift = 5;
constexpr uint32_t kOperandsMask = 7;
// One more number follows for each of these.
constexpr uint32_t kHasSelector = 1 << 8;
constexpr uint32_t kHasImplied = 1 << 9;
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

PathLinks LinksOf(const Path& path) {
  return {path.implied_token(), path.implied != 0 ? path.selector : Selector{0},
          path.method_selector};
}

// An implied path lies further on in the code, so no word implies paths without end.
bool HasSoundLink(const Path& path, std::span<const Path> table) {
  if (path.returns() && path.method_selector != 0 && path.operands != Operands::kNone) return false;
  if (path.implied == 0) return true;
  if (path.implied >= table.size() || !path.calls() || path.returns() || path.selector == 0)
    return false;
  const Path& next = table[path.implied];
  return next.parent == 0 && next.length != 0 && !next.enters() && next.offset > path.offset;
}

}  // namespace

std::string EncodeFlowNodes(std::span<const FlowNode> nodes) {
  std::string out;
  uint16_t previous_offset = 0;
  for (const FlowNode& node : nodes) {
    AppendVarint(out, node.parent);
    AppendVarint(out, static_cast<uint16_t>(node.offset - previous_offset));
    AppendVarint(out, node.length);
    AppendVarint(out, node.flags | static_cast<uint32_t>(node.operands) << kOperandsShift |
                          (node.selector != 0 ? kHasSelector : 0) |
                          (node.implied != 0 ? kHasImplied : 0));
    if (node.selector != 0) AppendVarint(out, node.selector);
    if (node.implied != 0) AppendVarint(out, node.implied);
    previous_offset = node.offset;
  }
  return out;
}

absl::Status FlowTables::Add(MethodId method, uint64_t first_token,
                             std::string_view encoded_nodes) {
  if (method == MethodId::kNone || first_token == 0 || first_token > size() + kMaxTokenGap)
    return absl::DataLossError("a flow table has an impossible method or first token");
  std::vector<Path> table;
  uint16_t offset = 0;
  while (!encoded_nodes.empty()) {
    bool cut_short = false;
    const auto take = [&] {
      const std::optional<uint64_t> taken = TakeVarint(encoded_nodes);
      cut_short |= !taken;
      return taken.value_or(0);
    };
    const auto [parent, offset_step, length, bits] = std::array{take(), take(), take(), take()};
    const uint64_t selector = (bits & kHasSelector) != 0 ? take() : 0;
    const uint64_t implied = (bits & kHasImplied) != 0 ? take() : 0;
    if (cut_short) return absl::DataLossError("a flow table is cut short");
    const auto operands = static_cast<Operands>(bits >> kOperandsShift & kOperandsMask);
    if (parent > table.size() || std::max({offset_step, length, selector, implied}) > kMaxU16 ||
        bits >= 2 * uint64_t{kHasImplied} || operands > Operands::kSwitchKey) {
      return absl::DataLossError("a flow table has an impossible node");
    }
    Path path;
    path.parent = parent;
    path.offset = offset += offset_step;
    path.length = length;
    path.flags = bits & ((1U << kOperandsShift) - 1);
    path.operands = operands;
    path.selector = selector;
    path.implied = implied;
    path.method_selector = table.empty() ? selector : table[kEntryNode].selector;
    path.instructions = length + (parent == 0 ? 0 : table[table.size() - parent].instructions);
    path.first_token = first_token;
    path.method = method;
    table.push_back(path);
  }
  if (table.size() <= kReturnNode || first_token + table.size() > kMaxToken + 1) {
    return absl::DataLossError("a flow table has an impossible size");
  }
  if (!std::ranges::all_of(table, [&](const Path& path) { return HasSoundLink(path, table); })) {
    return absl::DataLossError("a flow table implies an impossible path");
  }
  paths_.GrowTo(first_token + table.size());
  outlines_.GrowTo(size());
  links_.GrowTo(size());
  for (size_t i = 0; i < table.size(); ++i) {
    // The parts of a split trace repeat tables, and frames keep tokens, so none may change
    // before it is forgotten.
    const Path& old = paths_[first_token + i];
    if (old.method != MethodId::kNone) {
      return old.method == method && old.first_token == first_token
                 ? absl::OkStatus()
                 : absl::AlreadyExistsError("two flow tables share a token");
    }
  }
  std::copy(table.begin(), table.end(), &paths_[first_token]);
  std::ranges::transform(table, &outlines_[first_token], OutlineOf);
  const bool implies = std::ranges::any_of(table, &Path::implied);
  if (implies || table[kEntryNode].selector != 0)
    std::ranges::transform(table, &links_[first_token], LinksOf);
  implies_paths_ |= implies;
  return absl::OkStatus();
}

void FlowTables::Forget(Token first_token) {
  if (Find(first_token) == nullptr) return;
  const Token end = EndOf(first_token);
  paths_.Clear(first_token, end);
  outlines_.Clear(first_token, end);
  if (implies_paths_) links_.Clear(first_token, end);
}

Token FlowTables::EndOf(Token first_token) const {
  Token end = first_token;
  while (end < size() && paths_[end].first_token == first_token) ++end;
  return end;
}

}  // namespace startrail
