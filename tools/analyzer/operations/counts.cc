#include "tools/analyzer/operations/counts.h"

#include "tools/table/table_writer.h"

namespace startrail {

Needs CountsOperation::needs() const {
  Needs needs{.events = {by_ == By::kMethod ? kNeedEntries : kNeedInstructions}, .profile = true};
  if (by_ == By::kAllocation) {
    needs.events = {kNeedObjectSizes, {"ObjectAlloc", "class_id"}};
    if (space_ != Space::kWhole) needs.events.push_back({"ObjectAlloc", "method_id"});
  }
  for (Need& need : needs.events) need.extent = Need::kSamples;
  return needs;
}

void CountsOperation::Add(const Program& program, const Profile& profile) {
  const auto is_inside = [&](MethodId id) { return rule_.Contains(space_, program.ClassOf(id)); };
  if (by_ == By::kAllocation) {
    for (const AllocationProfile& allocation : profile.allocations) {
      if (!is_inside(allocation.site.method)) continue;
      auto& [objects, bytes] = allocations_[program.Class(allocation.class_id).name];
      objects += allocation.objects;
      bytes += allocation.bytes;
    }
    return;
  }
  for (const auto& [id, counted] : profile.methods) {
    if (!is_inside(id)) continue;
    const MethodInfo& method = program.Method(id);
    MethodRows& rows = methods_[{program.ClassOf(id).name, method.name, method.descriptor}];
    rows.entries += counted.entries;
    if (by_ == By::kMethod || counted.counts.empty()) continue;
    const std::vector<Instruction>& code = program.CodeOf(id)->instructions;
    for (size_t i = 0; i < counted.counts.size(); ++i) {
      if (counted.counts[i] != 0)
        rows.instructions[{code[i].offset, code[i].Mnemonic()}] += counted.counts[i];
    }
  }
}

void CountsOperation::WriteMethods() const {
  TableWriter table("tsv",
                    by_ == By::kMethod ? ColumnsNamed({"class", "method", "descriptor", "count"})
                                       : ColumnsNamed({"class", "method", "descriptor", "offset",
                                                       "opcode", "count"}),
                    SinkFor(out_));
  for (const auto& [name, rows] : methods_) {
    const auto& [owner, method, descriptor] = name;
    if (by_ == By::kMethod && rows.entries != 0)
      table.Add(TableRow{owner, method, descriptor, rows.entries});
    for (const auto& [instruction, count] : rows.instructions) {
      table.Add(TableRow{owner, method, descriptor, CellOf(uint64_t{instruction.first}),
                         instruction.second, count});
    }
  }
}

void CountsOperation::WriteAllocations() const {
  TableWriter table("tsv", ColumnsNamed({"class", "count", "bytes"}), SinkFor(out_));
  for (const auto& [name, row] : allocations_) table.Add(TableRow{name, row.first, row.second});
}

void CountsOperation::Finish(const TraceView& trace, const Profile& profile,
                             const Coverage& /*coverage*/) {
  Add(trace.program, profile);
  by_ == By::kAllocation ? WriteAllocations() : WriteMethods();
}

}  // namespace startrail
