#include "tools/analyzer/operations/counts.h"

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "tools/analyzer/pipeline/space_profile.h"
#include "tools/table/table_writer.h"

namespace startrail {
namespace {

// Class, method and descriptor.
using MethodName = std::tuple<std::string_view, std::string_view, std::string_view>;

std::map<MethodName, std::vector<MethodId>> MethodsByName(const SpaceProfile& profile) {
  std::map<MethodName, std::vector<MethodId>> methods;
  for (const auto& [id, counts] : profile.methods) {
    const MethodInfo& method = profile.program.Method(id);
    methods[{profile.program.ClassOf(id).name, method.name, method.descriptor}].push_back(id);
  }
  return methods;
}

TableRow RowOf(const MethodName& name, std::initializer_list<TableCell> others) {
  const auto& [owner, method, descriptor] = name;
  TableRow row = {std::string(owner), std::string(method), std::string(descriptor)};
  row.insert(row.end(), others);
  return row;
}

void WriteInstructions(const SpaceProfile& profile, std::ostream& out) {
  TableWriter table("tsv",
                    ColumnsNamed({"class", "method", "descriptor", "offset", "opcode", "count"}),
                    SinkFor(out));
  for (const auto& [name, ids] : MethodsByName(profile)) {
    std::map<std::pair<uint16_t, std::string>, uint64_t> rows;
    for (const MethodId id : ids) {
      const std::vector<uint64_t>& counts = profile.methods.at(id).counts;
      for (size_t i = 0; i < counts.size(); ++i) {
        if (counts[i] == 0) continue;
        const Instruction& instruction = profile.program.CodeOf(id)->instructions[i];
        rows[{instruction.offset, instruction.Mnemonic()}] += counts[i];
      }
    }
    for (const auto& [instruction, count] : rows) {
      table.Add(RowOf(name, {CellOf(uint64_t{instruction.first}), instruction.second, count}));
    }
  }
}

void WriteMethods(const SpaceProfile& profile, std::ostream& out) {
  TableWriter table("tsv", ColumnsNamed({"class", "method", "descriptor", "count"}), SinkFor(out));
  for (const auto& [name, ids] : MethodsByName(profile)) {
    uint64_t entries = 0;
    for (const MethodId id : ids) entries += profile.methods.at(id).entries;
    if (entries != 0) table.Add(RowOf(name, {entries}));
  }
}

void WriteAllocations(const SpaceProfile& profile, std::ostream& out) {
  std::map<std::string_view, std::pair<uint64_t, uint64_t>> rows;
  for (const AllocationProfile& allocation : profile.allocations) {
    auto& [objects, bytes] = rows[profile.program.Class(allocation.class_id).name];
    objects += allocation.objects;
    bytes += allocation.bytes;
  }
  TableWriter table("tsv", ColumnsNamed({"class", "count", "bytes"}), SinkFor(out));
  for (const auto& [name, row] : rows) {
    table.Add(TableRow{std::string(name), row.first, row.second});
  }
}

}  // namespace

Needs CountsOperation::needs() const {
  Needs needs{.events = {by_ == By::kMethod ? kNeedEntries : kNeedInstructions}, .profile = true};
  if (by_ == By::kAllocation) {
    needs.events = {kNeedObjectSizes, {"ObjectAlloc", "class_id"}};
    if (space_ != Space::kWhole) needs.events.push_back({"ObjectAlloc", "method_id"});
  }
  for (Need& need : needs.events) need.extent = Need::kSamples;
  return needs;
}

void CountsOperation::Finish(const TraceView& trace, const Profile& profile,
                             const Coverage& /*coverage*/) {
  const SpaceProfile share(trace.program, profile, rule_, space_);
  if (by_ == By::kInstruction) WriteInstructions(share, out_);
  if (by_ == By::kMethod) WriteMethods(share, out_);
  if (by_ == By::kAllocation) WriteAllocations(share, out_);
}

}  // namespace startrail
