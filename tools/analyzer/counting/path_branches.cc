#include "tools/analyzer/counting/path_branches.h"

#include <algorithm>
#include <set>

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
    const int first = FirstInstruction(table, node);
    if (tables[node].length == 0) {
      following = std::max(following, first);
      continue;
    }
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
        if (taken) taken = !*taken;
        if (branch.target == branch.next) taken = false;
        if (!taken) found.open = branch;
      }
      if (taken) found.outcomes.push_back({branch.number, *taken});
    }
    following = first;
  }
  found.first_instruction = following;
  return found;
}

int BranchReader::WayWithoutNode(Token token, size_t choice) {
  const FlowTables& tables = program_.tables();
  const Table& table = TableOf(tables[token]);
  const Instruction& instruction = table.code->instructions[choice];
  std::set<int> ways(instruction.targets.begin(), instruction.targets.end());
  if (instruction.FallsThrough()) ways.insert(static_cast<int>(choice) + 1);
  const Token end = tables[token].first_token + table.only_child.size();
  for (Token node = token + 1; node < end && ways.size() > 1; ++node) {
    if (tables.Parent(node) == token) ways.erase(FirstInstruction(table, node));
  }
  return ways.size() == 1 ? *ways.begin() : -1;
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
  if (table.code == nullptr || (path.length == 0 && path.parent == 0)) return -1;
  // An empty node with a parent names the way of a choice, by the offset to which that leads.
  const int last = IndexAt(table.code->instructions, path.offset);
  return std::max(last + 1 - std::max<int>(path.length, 1), -1);
}

}  // namespace startrail
