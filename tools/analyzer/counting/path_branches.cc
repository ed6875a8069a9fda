#include "tools/analyzer/counting/path_branches.h"

#include <algorithm>

namespace startrail {

PathBranches BranchReader::Read(Token token, uint32_t skip) {
  const FlowTables& tables = program_.tables();
  PathBranches found;
  if (tables[token].instructions <= skip) return found;
  const Table& table = TableOf(tables[token]);
  // Backwards, so that the instruction after a branch is known before the branch.
  int following = -1;
  for (Token node = token; node != 0 && tables[node].instructions > skip;
       node = tables.Parent(node)) {
    if (tables[node].length == 0) continue;
    const int first = FirstInstruction(table, node);
    if (first < 0) return {};
    const int last = first + tables[node].length - 1;
    for (int index = first; index <= last; ++index) {
      if (!table.code->instructions[index].Chooses()) continue;
      const int next = index < last ? index + 1 : following;
      if (next < 0) found.last_choice = index;
      if (next >= 0) found.turns.emplace_back(index, next);
    }
    for (auto index = std::ranges::lower_bound(table.branches, first);
         index != table.branches.end() && *index <= last; ++index) {
      const OpenBranch branch{static_cast<uint16_t>(index - table.branches.begin()),
                              table.code->instructions[*index].targets.front(),
                              static_cast<uint16_t>(*index + 1)};
      std::optional<bool> taken = branch.TakenTo(*index < last ? *index + 1 : following);
      if (*index == last && following < 0) {
        // Had the branch gone the way of its node's child, the word would name a longer path.
        const Token child = table.only_child[node - tables[node].first_token];
        if (child != 0 && child != kSeveral) taken = branch.TakenTo(FirstInstruction(table, child));
        if (taken) taken = !*taken && branch.target != branch.next;
        if (!taken) found.open = branch;
      }
      if (taken) found.outcomes.push_back({branch.number, *taken});
    }
    following = first;
  }
  found.first_instruction = following;
  return found;
}

const BranchReader::Table& BranchReader::TableOf(const Path& path) {
  const auto [found, added] = tables_.try_emplace(path.first_token);
  Table& table = found->second;
  if (!added) return table;
  table.code = program_.CodeOf(path.method);
  for (size_t i = 0; table.code != nullptr && i < table.code->instructions.size(); ++i) {
    if (table.code->instructions[i].kind() == OpcodeKind::kBranch) table.branches.push_back(i);
  }
  const FlowTables& tables = program_.tables();
  const Token end = tables.EndOf(path.first_token);
  for (Token node = path.first_token; node < end; ++node) {
    table.only_child.push_back(0);
    if (tables.Parent(node) == 0) continue;
    Token& child = table.only_child[tables.Parent(node) - path.first_token];
    child = child == 0 ? node : kSeveral;
  }
  return table;
}

int BranchReader::FirstInstruction(const Table& table, Token node) const {
  const Path& path = program_.tables()[node];
  if (table.code == nullptr || path.length == 0) return -1;
  return std::max(IndexAt(table.code->instructions, path.offset) + 1 - path.length, -1);
}

}  // namespace startrail
