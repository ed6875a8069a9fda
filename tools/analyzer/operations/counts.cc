#include "tools/analyzer/operations/counts.h"

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tools/analyzer/escape.h"
#include "tools/analyzer/pipeline/space_profile.h"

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

std::string Cells(const MethodName& name) {
  const auto& [owner, method, descriptor] = name;
  return EscapeCell(owner) + '\t' + EscapeCell(method) + '\t' + EscapeCell(descriptor) + '\t';
}

void WriteInstructions(const SpaceProfile& profile, std::ostream& out) {
  out << "class\tmethod\tdescriptor\toffset\topcode\tcount\n";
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
    const std::string cells = Cells(name);
    for (const auto& [instruction, count] : rows) {
      out << cells << instruction.first << '\t' << instruction.second << '\t' << count << '\n';
    }
  }
}

void WriteMethods(const SpaceProfile& profile, std::ostream& out) {
  out << "class\tmethod\tdescriptor\tcount\n";
  for (const auto& [name, ids] : MethodsByName(profile)) {
    uint64_t entries = 0;
    for (const MethodId id : ids) entries += profile.methods.at(id).entries;
    if (entries != 0) out << Cells(name) << entries << '\n';
  }
}

void WriteAllocations(const SpaceProfile& profile, std::ostream& out) {
  std::map<std::string_view, std::pair<uint64_t, uint64_t>> rows;
  for (const AllocationProfile& allocation : profile.allocations) {
    auto& [objects, bytes] = rows[profile.program.Class(allocation.class_id).name];
    objects += allocation.objects;
    bytes += allocation.bytes;
  }
  out << "class\tcount\tbytes\n";
  for (const auto& [name, row] : rows) {
    out << EscapeCell(name) << '\t' << row.first << '\t' << row.second << '\n';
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
