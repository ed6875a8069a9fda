#include "tools/analyzer/counting/tally.h"

#include <algorithm>
#include <tuple>

namespace startrail {
namespace {

// A branch's first run has no last time, and so does not differ from it.
void Introduce(BranchGroup& group, uint64_t mask, uint64_t taken) {
  group.taken |= taken & mask & ~group.known;
  group.known |= mask;
  group.Vary((group.taken ^ taken) & mask);
}

}  // namespace

Tally::Tally(const Schema& schema, const Program& program, SpaceRule rule)
    : program_(program),
      rule_(std::move(rule)),
      records_(schema, program),
      branch_reader_(program) {}

void Tally::Follow(ThreadHistory& thread) {
  if (thread_ != &thread) Release();
  thread_ = &thread;
}

void Tally::Release() {
  if (thread_ == nullptr) return;
  ++epoch_;
  ThreadProfile own = std::exchange(own_, {});
  for (Slot* slot : armed_) {
    ExpectNothing(*slot);
    const uint64_t runs = slot->runs + slot->decoded_runs;
    (slot->library ? own.lib_instructions : own.app_instructions) += runs * slot->instructions;
    Slot::Totals& totals = slot->totals;
    totals.runs += runs;
    totals.branches_changed += slot->branches_changed;
    if (slot->enters != 0) {
      totals.entries += slot->runs;
      totals.depth_sum += slot->depth_sum;
      totals.deepest = std::max<uint64_t>(totals.deepest, slot->deepest);
    }
    if (slot->leaves != 0) exits_ += slot->runs;
    slot->runs = slot->credited_runs = slot->branches_changed = 0;
    slot->decoded_runs = slot->depth_sum = 0;
    slot->armed = false;
  }
  armed_.clear();
  counted_words_ = 0;
  if (own.app_instructions + own.lib_instructions != 0) {
    threads_[thread_->id].app_instructions += own.app_instructions;
    threads_[thread_->id].lib_instructions += own.lib_instructions;
  }
  for (BranchGroup* group : loaded_groups_) {
    thread_->branches[group->key] = {group->taken, group->known};
    group->loaded = false;
    if (group->changed != 0)
      branches_changed_[group->key.first] += std::exchange(group->changed, 0);
  }
  loaded_groups_.clear();
  sites_.Unload(thread_->receivers);
  thread_ = nullptr;
}

void Tally::Enter(const Path& path, size_t depth) {
  thread_->unwinding = false;
  Slot::Totals& totals = Armed(SlotOf(path.first_token + kEntryNode)).totals;
  ++totals.entries;
  totals.depth_sum += depth;
  totals.deepest = std::max<uint64_t>(totals.deepest, depth);
}

void Tally::Run(Token token, uint32_t skip) {
  Slot* slot = nullptr;
  if (skip == 0) {
    slot = &SlotOf(token);
  } else {
    Slot*& rest = by_token_and_skip_[{token, skip}];
    slot = rest = rest != nullptr ? rest : &AddSlot(token, skip);
  }
  thread_->unwinding = false;
  if (thread_->open_branch != 0) CloseOpenBranch(*slot);
  ++Armed(*slot).decoded_runs;
  for (const auto& [group, step] : slot->steps) slot->totals.branches_changed += step.Apply();
  if (slot->open) thread_->open_branch = token;
}

void Tally::CloseOpenBranch(const Slot& next) {
  Slot& slot = SlotOf(std::exchange(thread_->open_branch, 0));
  if (!slot.open || slot.method != next.method) return;
  const std::optional<bool> taken = slot.open->TakenTo(next.first_instruction);
  if (!taken) return;
  // Arming would take the path's other branches for run, but they have: in full, or as a prefix.
  BranchGroup& group = *Armed(slot).open_group;
  const uint64_t bit = BranchGroup::BitOf(slot.open->number);
  const BranchStep step{&group.taken, bit, *taken ? bit : 0};
  Introduce(group, step.mask, step.taken);
  slot.totals.branches_changed += step.Apply();
  ++slot.totals.open_branches;
  slot.totals.open_branches_taken += *taken ? 1 : 0;
}

void Tally::SetOpenBranch(Slot& slot, bool taken) {
  const uint64_t bit = BranchGroup::BitOf(slot.open->number);
  Introduce(*slot.open_group, bit, taken ? bit : 0);
  slot.open_taken = taken;
  slot.step.mask |= bit;
  slot.step.taken = (slot.step.taken & ~bit) | (taken ? bit : 0);
}

void Tally::Operand(Token token, ClassId class_id, uint32_t length) {
  SiteTally::State* const site = SlotOf(token).site;
  if (site == nullptr || (site->is_call && class_id == ClassId::kNone)) return;
  sites_.Load(*site, thread_->receivers);
  const auto type = static_cast<ClassOperand>(class_id);
  if (program_.tables()[token].operands == Operands::kArray) {
    return sites_.AddObjects(*site, type, length, 1);
  }
  See(*site, type);
  ++site->run.count;
}

void Tally::Expect(Slot& slot, ClassOperand type) {
  SiteTally::State& site = *Armed(slot).site;
  See(site, type);
  slot.credited_runs = slot.runs;
  site.expecting = &slot;
  if (site.varies && !std::exchange(site.listed, true)) expected_varying_.push_back(&site);
}

void Tally::ExpectNothingThatVaries() {
  for (SiteTally::State* site : expected_varying_) {
    site->listed = false;
    if (site->expecting != nullptr) ExpectNothing(*site->expecting);
  }
  expected_varying_.clear();
}

void Tally::Throw(Token token, bool caught) {
  if (std::exchange(thread_->unwinding, !caught)) return;
  ++Armed(SlotOf(program_.tables()[token].first_token + kEntryNode)).totals.exceptions;
}

Slot& Tally::AddWholePath(Token token) {
  by_token_.GrowTo(program_.tables().size());
  return *(by_token_[token] = &AddSlot(token, 0));
}

Slot& Tally::AddSlot(Token token, uint32_t skip) {
  const FlowTables& tables = program_.tables();
  const Path& path = tables[token];
  Slot& slot = slots_.emplace_back();
  slot.token = token;
  slot.skip = skip;
  slot.method = path.method;
  slot.instructions = path.instructions - skip;
  slot.library = rule_.Contains(Space::kLib, program_.ClassOf(path.method));
  slot.enters = (path.flags & FlowNode::kEnters) != 0 ? 1 : 0;
  slot.leaves = (path.flags & FlowNode::kLeaves) != 0 ? 1 : 0;
  slot.deepest = slot.enters != 0 ? 0 : UINT32_MAX;
  slot.first_frame_token = slot.enters != 0 ? 1 : path.first_token;
  slot.frame_tokens = slot.enters != 0 ? kMaxToken : branch_reader_.TableSize(path);
  slot.operands = path.operands;
  if (path.operands == Operands::kCallReceiver || path.operands == Operands::kInstance ||
      path.operands == Operands::kArray) {
    slot.site = &sites_.Of(path);
  }

  const PathBranches branches = branch_reader_.Read(token, skip);
  slot.first_instruction = branches.first_instruction;
  slot.open = branches.open;
  const auto step_in = [&](BranchGroup& group) -> BranchStep& {
    for (auto& [own, step] : slot.steps) {
      if (own == &group) return step;
    }
    return slot.steps.emplace_back(&group, BranchStep{&group.taken}).second;
  };
  if (slot.open) step_in(*(slot.open_group = &GroupOf(path.method, slot.open->number)));
  for (const auto& [number, taken] : branches.outcomes) {
    BranchStep& step = step_in(GroupOf(path.method, number));
    step.mask |= BranchGroup::BitOf(number);
    step.taken |= taken ? BranchGroup::BitOf(number) : 0;
    ++slot.branches;
    slot.branches_taken += taken ? 1 : 0;
  }
  // A path without branches rewrites a word of its own, so that no other path waits for the store.
  slot.step = slot.steps.empty() ? BranchStep{&slot.step.taken} : slot.steps.front().second;
  return slot;
}

BranchGroup& Tally::GroupOf(MethodId method, uint16_t branch) {
  const std::pair<MethodId, uint16_t> key(method, branch / BranchGroup::kBranches);
  BranchGroup& group = groups_[key];
  group.key = key;
  return group;
}

void Tally::Arm(Slot& slot) {
  slot.armed = true;
  armed_.push_back(&slot);
  TotalsOf(slot);
  if (slot.site != nullptr) sites_.Load(*slot.site, thread_->receivers);
  for (const auto& [group, step] : slot.steps) Load(*group, step.mask, step.taken);
}

void Tally::Load(BranchGroup& group, uint64_t mask, uint64_t taken) {
  if (!std::exchange(group.loaded, true)) {
    const auto last = thread_->branches.find(group.key);
    static_cast<BranchBits&>(group) = last == thread_->branches.end() ? BranchBits() : last->second;
    loaded_groups_.push_back(&group);
  }
  Introduce(group, mask, taken);
}

std::optional<bool> Tally::OpenOutcome(const Slot& slot, uint32_t next) {
  const Slot* following = FindSlot(next);
  if (following == nullptr || following->method != slot.method || following->enters != 0 ||
      slot.leaves != 0) {
    return std::nullopt;
  }
  return slot.open->TakenTo(following->first_instruction);
}

void Tally::Take(Profile& profile, Flaws& flaws) {
  ThreadHistory* const thread = thread_;
  Release();
  thread_ = thread;

  Profile own;
  std::ranges::sort(used_, {}, [](const Slot* slot) { return std::pair(slot->token, slot->skip); });
  for (Slot* slot : used_) {
    const Slot::Totals& totals = slot->totals;
    if (totals.runs * slot->instructions + totals.entries + totals.open_branches +
            totals.exceptions !=
        0) {
      MultiplyOut(*slot, own.methods[slot->method], flaws);
    }
    slot->totals = {};
    slot->used = false;
    if (slot->enters != 0) slot->deepest = 0;
  }
  used_.clear();
  for (const auto& [id, changed] : std::exchange(branches_changed_, {}))
    own.methods[id].branches_changed += changed;
  own.exits = std::exchange(exits_, 0);
  own.threads = std::exchange(threads_, {});
  sites_.Take(program_, own);
  if (records_.counts_allocations()) own.allocations.clear();
  for (const AllocationProfile& allocation : own.allocations) {
    const ClassInfo& info = program_.Class(allocation.class_id);
    if (!info.layout && records_.has_sizes()) {
      flaws.emplace("an allocated class has no layout", info.name);
    }
  }
  profile.Add(own);
  profile.Add(records_.Take());
}

void Tally::MultiplyOut(const Slot& slot, MethodProfile& method, Flaws& flaws) const {
  const Slot::Totals& totals = slot.totals;
  if (!records_.counts_entries()) method.entries += totals.entries;
  method.depth_sum += totals.depth_sum;
  method.deepest = std::max(method.deepest, totals.deepest);
  method.branches += totals.runs * slot.branches + totals.open_branches;
  method.branches_taken += totals.runs * slot.branches_taken + totals.open_branches_taken;
  method.branches_changed += totals.branches_changed;
  method.exceptions += totals.exceptions;
  method.instructions += totals.runs * slot.instructions;
  if (totals.runs * slot.instructions == 0) return;

  const FlowTables& tables = program_.tables();
  const MethodCode* code = program_.CodeOf(slot.method);
  for (Token node = slot.token; node != 0 && tables[node].instructions > slot.skip;
       node = tables.Parent(node)) {
    const Path& path = tables[node];
    if (path.length == 0) continue;
    const int end = code == nullptr ? 0 : IndexAt(code->instructions, path.offset) + 1;
    if (end < path.length) {
      flaws.emplace("the bytecode of a path is not in the trace", program_.FullName(path.method));
      return;
    }
    method.counts.resize(code->instructions.size());
    for (int i = end - path.length; i < end; ++i) method.counts[i] += totals.runs;
  }
}

}  // namespace startrail
